import type { ChangedFile } from '../../../repo/change.ts';
import { oneLine, plural } from '../../../support/text.ts';
import type { Base } from '../../base.ts';
import { formatOf } from '../../formats/index.ts';
import type { Problem } from '../../formats/protocol.ts';
import { languageOf } from '../../languages/index.ts';
import { roleOf, withBaseSettings } from '../../roles.ts';
import { revisedOf, tally, unexamined } from '../content.ts';
import type { Gate, GateInput } from '../gate.ts';
import { type Audit, auditPage, auditSamples } from './audit.ts';
import { sampleMarkup } from './calls.ts';

type Setting = Pick<GateInput, 'base' | 'seed' | 'testCommand'> & Partial<Pick<GateInput, 'progress'>>;

/** Gives a `cause` where no markup could be had. */
async function auditCode(path: string, files: readonly ChangedFile[], { base, seed, testCommand, progress }: Setting) {
  const language = languageOf(path);
  if (!language || !base.tree.entries.has(path)) return { cause: 'it is new' };
  const suite = await base.suite({ command: testCommand, progress });
  progress?.({ type: 'step', text: `Calling ${path} for its markup` });
  const subject = {
    workspace: await base.workspace(),
    language,
    path,
    files,
    credentials: suite.facts.setup.credentials,
  };
  const samples = await sampleMarkup(subject, suite, seed);
  if ('cause' in samples) return samples;
  return samples.length > 0 ? auditSamples(path, samples, await base.sandbox()) : { cause: 'no call returned any' };
}

function withoutMarkup(file: string, cause: string): Audit {
  const message = `No markup from ${file} could be checked: ${oneLine(cause, 300)}.`;
  const mend = 'Add a test that calls the function which makes it, or read the change yourself.';
  return {
    before: [],
    after: [],
    findings: [{ rule: 'no_markup', weight: 'doubt', file, message, mend, identity: '' }],
  };
}

export const a11y: Gate = {
  name: 'a11y',
  rejectCode: 'a11y',
  runsCode: true,
  async run(input) {
    const { change, sandbox } = input;
    const pages = change.files.filter(({ path }) => formatOf(path) === 'html').flatMap(revisedOf);
    const sources = change.files.filter(({ path }) => roleOf(path) === 'source').flatMap(revisedOf);
    const audits: Audit[] = [];
    for (const page of pages) audits.push(await auditPage(page, sandbox));
    for (const { path } of sources) {
      const audit = await auditCode(path, withBaseSettings(change.files), input);
      audits.push('cause' in audit ? withoutMarkup(path, audit.cause) : audit);
    }

    const isSeen = ({ path }: ChangedFile) =>
      roleOf(path) === 'test' || [...pages, ...sources].some((each) => each.path === path);
    const findings = [
      ...audits.flatMap((audit) => audit.findings),
      ...unexamined(
        change.files.filter((file) => !isSeen(file)),
        'HTML or code',
      ),
    ];
    const [before, after] = [
      audits.flatMap((audit) => audit.before).length,
      audits.flatMap((audit) => audit.after).length,
    ];
    // A finding that went with the content is not mended.
    const left = findings.some(({ rule }) => rule === 'content_removed') ? Math.max(before, after) : after;
    const paths = [...pages, ...sources].map(({ path }) => path);
    return { ...tally(plural(audits.length, 'file'), before, left, paths), findings, ranCode: sources.length > 0 };
  },
};

/** What the gate finds in a file of the base; undefined for code from which no markup can be had. */
export async function markupProblems(base: Base, path: string, testCommand?: string): Promise<Problem[] | undefined> {
  const audit =
    formatOf(path) === 'html'
      ? await auditPage({ path, text: (await base.tree.readText(path)) ?? '' }, await base.sandbox())
      : await auditCode(path, [], { base, testCommand, seed: 1 });
  return 'cause' in audit ? undefined : audit.after;
}
