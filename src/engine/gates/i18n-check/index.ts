import type { ChangedFile } from '../../../repo/change.ts';
import { SluiceError } from '../../../support/errors.ts';
import { plural } from '../../../support/text.ts';
import type { Base } from '../../base.ts';
import { readCatalogues } from '../../formats/ask.ts';
import { newHosts } from '../../formats/hosts.ts';
import { formatOf } from '../../formats/index.ts';
import type { CatalogueQuestion, Problem } from '../../formats/protocol.ts';
import { added, findingIn, type Revised, revisedOf, tally, unexamined, unreadable } from '../content.ts';
import type { Gate } from '../gate.ts';
import { isCatalogue, localeOf, sourceOf } from './locale.ts';

/** A catalogue must be complete, so these count even where the base has them too. */
const INCOMPLETE = ['missing_key', 'extra_key', 'empty', 'fuzzy', 'unreadable'];

const doubt = (rule: string, message: string, mend: string): Problem => ({
  rule,
  weight: 'doubt',
  message,
  mend,
  identity: '',
});

/** Without a source, a catalogue is held against its own base version. */
async function questionFor(
  base: Base,
  { path, text, earlier }: Revised,
  files: readonly ChangedFile[],
): Promise<CatalogueQuestion> {
  const sourcePath = sourceOf(base, path) ?? path;
  const [edited] = files.filter((file) => file.path === sourcePath).flatMap(revisedOf);
  const sourceText = sourcePath === path ? (earlier ?? text) : (edited?.text ?? (await base.tree.readText(sourcePath)));
  if (sourceText === undefined) {
    throw new SluiceError(`${sourcePath}, the source of ${path}, is not a file of the base.`, {
      mend: 'Correct `source` in sluice.yaml.',
    });
  }
  const sourceLocale = sourcePath === path ? undefined : localeOf(sourcePath, path);
  return {
    path,
    text,
    earlier,
    source: { path: sourcePath, text: sourceText },
    locale: localeOf(path, sourcePath),
    sourceLocale,
  };
}

function gapsOf({ path, source }: CatalogueQuestion, locale: string | undefined): Problem[] {
  const needsSource = source.path === path && formatOf(path) !== 'gettext' && !locale?.startsWith('en');
  const gaps: Problem[] = [];
  if (needsSource) {
    const message = `No source was found for ${path}, so it was compared with its base version.`;
    gaps.push(doubt('no_source', message, 'Set `source` in sluice.yaml.'));
  }
  if (!locale) {
    const message = `The path ${path} names no locale, so its script and plural forms were not checked.`;
    gaps.push(doubt('no_locale', message, 'Read them yourself.'));
  }
  return gaps;
}

async function examine(base: Base, revised: Revised, files: readonly ChangedFile[]) {
  const question = await questionFor(base, revised, files);
  const versions = [question, ...(revised.earlier === undefined ? [] : [{ ...question, text: revised.earlier }])];
  const answers = await readCatalogues(versions, await base.sandbox());
  const [after = [], before = []] = answers.map((answer) =>
    answer.status === 'parsed' ? answer.problems : [unreadable(answer)],
  );
  const [now, earlier] = answers.map((answer) => (answer.status === 'parsed' ? answer : undefined));
  const isNew = new Set(added(before, after));
  const problems = [
    ...after.map(
      (each): Problem => (isNew.has(each) || INCOMPLETE.includes(each.rule) ? each : { ...each, weight: 'note' }),
    ),
    ...newHosts(now?.urls.map((url) => ({ url })) ?? [], [...(now?.sourceUrls ?? []), ...(earlier?.urls ?? [])]),
    ...(now ? gapsOf(question, now.locale) : []),
  ];
  const about = {
    file: revised.path,
    source: question.source.path,
    locale: now?.locale ?? null,
    messages: now?.messages ?? 0,
  };
  return { before, after, problems, about };
}

export const i18nCheck: Gate = {
  name: 'i18n_check',
  rejectCode: 'i18n',
  runsCode: false,
  async run({ change, base }) {
    const catalogues = change.files.filter(({ path }) => isCatalogue(path)).flatMap(revisedOf);
    const sources = catalogues.map(({ path }) => sourceOf(base, path));
    const examined: Awaited<ReturnType<typeof examine>>[] = [];
    for (const revised of catalogues.filter(({ path }) => !sources.includes(path) || sourceOf(base, path) === path))
      examined.push(await examine(base, revised, change.files));

    const others = change.files.filter(({ path }) => !examined.some(({ about }) => about.file === path));
    const count = (side: 'before' | 'after') => examined.flatMap((each) => each[side]).length;
    const messages = examined.reduce((sum, { about }) => sum + about.messages, 0);
    const paths = examined.map(({ about }) => about.file);
    const { evidence, ...done } = tally(plural(messages, 'message'), count('before'), count('after'), paths);
    return {
      ...done,
      evidence: { ...evidence, catalogues: examined.map(({ about }) => about) },
      findings: [
        ...examined.flatMap(({ about, problems }) => problems.map((problem) => findingIn(about.file, problem))),
        ...unexamined(others, 'a translated catalogue'),
      ],
    };
  },
};

/** What the gate finds in a catalogue of the base. */
export async function catalogueProblems(base: Base, path: string): Promise<Problem[]> {
  return (await examine(base, { path, text: (await base.tree.readText(path)) ?? '' }, [])).after;
}
