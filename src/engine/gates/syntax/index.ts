import { isUtf8 } from 'node:buffer';
import { type ChangedFile, type FileVersion, textOf } from '../../../repo/change.ts';
import { isRegular, MODE } from '../../../repo/tree.ts';
import { oneLine, plural } from '../../../support/text.ts';
import type { InspectedSource } from '../../inspection.ts';
import type { Finding, Gate } from '../gate.ts';
import { causeOf } from './causes.ts';

const SAMPLE_FOLDER = /(^|\/)_*((test[-_]?)?fixtures?|test[-_]?data|templates?|snapshots)_*\/|\.fixture\.[^/]+$/i;

function encodingFault({ content }: FileVersion): string | undefined {
  if (/^(fffe|feff|(?!00)..00..00|00(?!00)..00..)/.test(content.toString('hex', 0, 4))) return 'it is saved as UTF-16';
  return isUtf8(content) ? undefined : 'it is not valid UTF-8';
}

/** Why a file that does not parse may be meant that way. */
function excuseFor({ file, before, after }: InspectedSource): string | undefined {
  if (before?.status === 'invalid') return 'Its base version does not parse either';
  if (after?.dialect && (!before || before.dialect)) return `It is marked as ${after.dialect}`;
  return !before && SAMPLE_FOLDER.test(file.path) ? 'It may be a fixture or a template' : undefined;
}

function checkSource(source: InspectedSource): Finding[] {
  const { file, after } = source;
  if (!file.after || !after) return [];
  const encoding = encodingFault(file.after);
  const wasEncodedSo = file.before && encodingFault(file.before) === encoding;
  const cause =
    encoding && (!wasEncodedSo || encoding.endsWith('16'))
      ? { rule: 'encoding', reason: encoding, mend: 'Save it as UTF-8.' }
      : after.status === 'invalid' && causeOf(textOf(file.after), after);
  if (!cause) return [];

  const { reason, ...observation } = cause;
  const message = `${file.path} does not parse: ${oneLine(reason, 300)}.`;
  const finding = { ...observation, file: file.path, identity: cause.rule };
  const excuse = excuseFor(source);
  if (!excuse) return [{ ...finding, message, weight: 'fault' }];
  const mend = `${excuse}. No static gate could examine it, so read it yourself.`;
  return [{ ...finding, message, mend, weight: 'doubt' }];
}

function checkLink({ path, after }: ChangedFile): Finding[] {
  if (!after || isRegular(after)) return [];
  const [rule, kind] = after.mode === MODE.link ? ['link', 'a symbolic link to'] : ['submodule', 'a submodule at'];
  const message = `${path} is now ${kind} ${oneLine(textOf(after), 100)}, which no gate examines.`;
  return [
    { rule, message, mend: 'Use a regular file, or check what it points at yourself.', file: path, weight: 'doubt' },
  ];
}

export const syntax: Gate = {
  name: 'syntax',
  rejectCode: 'syntax',
  runsCode: false,
  async run({ change, inspection }) {
    const sources = (await inspection.sources()).filter(({ after }) => after);
    return {
      summary:
        sources.length > 0 ? `${plural(sources.length, 'file parses', 'files parse')}` : 'No source file to parse',
      findings: [...sources.flatMap(checkSource), ...change.files.flatMap(checkLink)],
    };
  },
};
