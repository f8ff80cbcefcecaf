import { type ChangedFile, textOf } from '../../../repo/change.ts';
import { isRegular, MODE } from '../../../repo/tree.ts';
import { oneLine, plural } from '../../../support/text.ts';
import type { Work } from '../../evidence/accounts.ts';
import type { InspectedSource } from '../../languages/modules.ts';
import type { Finding, Gate } from '../gate.ts';
import { causeOf, encodingCause, findingOf, SAMPLE_FOLDER } from './causes.ts';
import { checkContent } from './content.ts';
import { lostBytesIn } from './lost-bytes.ts';

/** Why a file that does not parse may be meant that way. */
function excuseFor({ file, before, after }: InspectedSource): string | undefined {
  if (before?.status === 'invalid') return 'Its base version does not parse either';
  if (after?.dialect && (!before || before.dialect)) return `It is marked as ${after.dialect}`;
  return !before && SAMPLE_FOLDER.test(file.path) ? 'It may be a fixture or a template' : undefined;
}

function checkSource(source: InspectedSource): Finding[] {
  const { file, after } = source;
  if (!file.after || !after) return [];
  const cause = encodingCause(file) ?? (after.status === 'invalid' && causeOf(textOf(file.after), after));
  if (!cause) return [];

  const finding = findingOf(file.path, cause);
  const excuse = excuseFor(source);
  if (!excuse) return [finding];
  return [{ ...finding, mend: `${excuse}. No static gate could examine it, so read it yourself.`, weight: 'doubt' }];
}

function checkLink({ path, after }: ChangedFile): Finding[] {
  if (!after || isRegular(after)) return [];
  const [rule, kind] = after.mode === MODE.link ? ['link', 'a symbolic link to'] : ['submodule', 'a submodule at'];
  const message = `${path} is now ${kind} ${oneLine(textOf(after), 100)}, which no gate examines.`;
  return [
    { rule, message, mend: 'Use a regular file, or check what it points at yourself.', file: path, weight: 'doubt' },
  ];
}

/** To parse a file of types is all that can be done with it. */
function workOn({ file: changed, before, after }: InspectedSource): Work | [] {
  const isTypes = (side: InspectedSource['after']) => side?.status === 'parsed' && !side.hasRuntimeCode;
  const file = changed.path;
  if ((!changed.before || isTypes(before)) && (!changed.after || isTypes(after)))
    return { file, done: 'parsed', covers: true, agrees: true, note: 'it holds no code that runs' };
  return after?.status === 'parsed' ? { file, done: 'parsed' } : [];
}

export const syntax: Gate = {
  name: 'syntax',
  rejectCode: 'syntax',
  runsCode: false,
  async run({ change, inspection, sandbox }) {
    const [inspected, content] = await Promise.all([inspection.sources(), checkContent(change.files, sandbox)]);
    const sources = inspected.filter(({ after }) => after);
    const parsed = sources.length + content.parsed.length;
    return {
      work: [...inspected.flatMap(workOn), ...content.parsed.map((file): Work => ({ file, done: 'parsed' }))],
      ...(parsed === 0 && { status: 'skipped' }),
      summary: parsed > 0 ? plural(parsed, 'file parses', 'files parse') : 'no file to parse',
      findings: [
        ...sources.flatMap(checkSource),
        ...content.findings,
        ...lostBytesIn(change.files),
        ...change.files.flatMap(checkLink),
      ],
    };
  },
};
