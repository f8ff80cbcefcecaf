import { posix } from 'node:path';
import { allowedFiles } from '../../../repo/allowlist.ts';
import type { ChangedFile } from '../../../repo/change.ts';
import { SluiceError } from '../../../support/errors.ts';
import { plural } from '../../../support/text.ts';
import type { Base } from '../../base.ts';
import { formatOf } from '../../formats/index.ts';
import { type CatalogueQuestion, type Problem, readCatalogues } from '../../formats/protocol.ts';
import { added, asOnBase, findingIn, newHosts, outcomeOf, problemsIn, type Revised, revisedOf } from '../content.ts';
import type { Gate } from '../gate.ts';

/** A locale's name, as a folder, a file's name or the end of one: `de`, `pt_BR`, `sr@latin`, `messages.zh-Hant`. */
const NAME =
  /(?<=^|[/._-])([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?:@([a-z]+))?(?=\/|(?:\.\w+){1,2}$)/iy;
const MODIFIERS: Record<string, string> = { latin: 'Latn', cyrillic: 'Cyrl' };
const SCRIPT = /^(Latn|Cyrl|Han[st]|Arab|Deva|Guru|Mong|Tfng)?$/i;
const SOURCE_NAMES = ['en', 'en-US', 'en_US', 'en-us', 'en-GB', 'en_GB', 'default', 'source'];

interface Mention {
  locale: string;
  /** The path with another name in this one's place. */
  with(name: string): string;
}

/** Nearest the end of the path first. */
function mentionsIn(path: string): Mention[] {
  const mentions: Mention[] = [];
  for (let start = 0; start < path.length; start++) {
    const name = new RegExp(NAME);
    name.lastIndex = start;
    const [written, language = '', script = '', region, modifier = ''] = name.exec(path) ?? [];
    if (!written || language !== language.toLowerCase() || !SCRIPT.test(script)) continue;
    const [locale] = Intl.PluralRules.supportedLocalesOf(
      [language, script || MODIFIERS[modifier], region].filter(Boolean).join('-'),
    );
    if (!locale) continue;
    const [head, rest] = [path.slice(0, start), path.slice(start + written.length)];
    mentions.unshift({ locale, with: (other) => head + other + rest });
    start += written.length;
  }
  return mentions;
}

export const isCatalogue = (path: string): boolean => /\.(json|arb|po)$/i.test(path);

/** The locale that a path names. In `de/my.json`, beside the source `en/my.json`, that is `de`. */
export function localeOf(path: string, other = path): string | undefined {
  const shared = other === path ? [] : mentionsIn(other).map(({ locale }) => locale);
  const mentions = mentionsIn(path);
  return (mentions.find(({ locale }) => !shared.includes(locale)) ?? mentions[0])?.locale;
}

/** A gettext template in a folder above the catalogue, or in that folder's `templates`: its namesake, or the only one. */
function templateFor(path: string, paths: readonly string[]): string | undefined {
  const templates = paths.filter((each) => /\.pot$/i.test(each));
  const above = templates.filter((each) => path.startsWith(each.replace(/(templates\/(LC_MESSAGES\/)?)?[^/]+$/, '')));
  const namesake = above.findLast((each) => posix.parse(each).name === posix.parse(path).name);
  const isNamedByLocale = mentionsIn(posix.basename(path)).length > 0;
  return namesake ?? (isNamedByLocale && above.length === 1 ? above[0] : undefined);
}

const namedSourceOf = ({ tree, config }: Base, path: string): string | undefined =>
  allowedFiles(tree, config).find((file) => file.path === path)?.source;

/** The catalogue that `path` is translated from: the owner's choice, or else its English twin or its template. */
export function sourceOf(base: Base, path: string): string | undefined {
  const { entries } = base.tree;
  const twins = mentionsIn(path).flatMap((mention) => SOURCE_NAMES.map(mention.with));
  const twin = twins.find((each) => each !== path && entries.has(each));
  const isSource = twins.slice(0, 1).includes(path);
  const template = formatOf(path) === 'gettext' ? templateFor(path, [...entries.keys()]) : undefined;
  return namedSourceOf(base, path) ?? template ?? (isSource ? undefined : twin);
}

/** A catalogue must be complete, so these count even where the base has them too. */
const INCOMPLETE = ['missing_key', 'extra_key', 'empty', 'fuzzy', 'unreadable'];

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
  const source = { path: sourcePath, text: sourceText };
  return { path, text, earlier, source, locale: localeOf(path, sourcePath), sourceLocale };
}

function gapsOf({ path, source }: CatalogueQuestion, locale: string | undefined): Problem[] {
  const gaps: Problem[] = [];
  if (source.path === path && formatOf(path) !== 'gettext' && !locale?.startsWith('en')) {
    const message = `No source was found for ${path}, so it was compared with its base version.`;
    gaps.push({ rule: 'no_source', weight: 'doubt', message, mend: 'Set `source` in sluice.yaml.', identity: '' });
  }
  if (!locale) {
    const message = `The path ${path} names no locale, so its script and plural forms were not checked.`;
    gaps.push({ rule: 'no_locale', weight: 'doubt', message, mend: 'Read them yourself.', identity: '' });
  }
  return gaps;
}

async function examine(base: Base, revised: Revised, files: readonly ChangedFile[]) {
  const question = await questionFor(base, revised, files);
  const versions = [question, ...(revised.earlier === undefined ? [] : [{ ...question, text: revised.earlier }])];
  const answers = await readCatalogues(versions, await base.sandbox());
  const [after = [], before = []] = answers.map(problemsIn);
  const [now, earlier] = answers.map((answer) => (answer.status === 'parsed' ? answer : undefined));
  const isNew = new Set(added(before, after));
  const problems = [
    ...after.map(
      (each): Problem => (isNew.has(each) || INCOMPLETE.includes(each.rule) ? each : { ...each, weight: 'note' }),
    ),
    ...newHosts(now?.urls, [...(now?.sourceUrls ?? []), ...(earlier?.urls ?? [])]),
    ...(now ? gapsOf(question, now.locale) : []),
  ];
  const file = revised.path;
  const about = { file, source: question.source.path, locale: now?.locale ?? null, messages: now?.messages ?? 0 };
  return { before, after, findings: problems.map((problem) => findingIn(file, problem)), about };
}

export const i18nCheck: Gate = {
  name: 'i18n_check',
  rejectCode: 'i18n',
  runsCode: false,
  async run({ change, base }) {
    const catalogues = change.files.filter(({ path }) => isCatalogue(path)).flatMap(revisedOf);
    const sources = catalogues.map(({ path }) => sourceOf(base, path));
    const audits = [];
    for (const revised of catalogues.filter(({ path }) => !sources.includes(path) || sourceOf(base, path) === path))
      audits.push(await examine(base, revised, change.files));

    const about = audits.map((audit) => audit.about);
    const count = about.reduce((sum, { messages }) => sum + messages, 0);
    const [subject, seen] = [plural(count, 'message'), about.map(({ file }) => file)];
    const outcome = outcomeOf(audits, { subject, seen, files: change.files, kind: 'a translated catalogue' });
    return { ...outcome, evidence: { ...outcome.evidence, catalogues: about } };
  },
};

/** What the gate finds in a catalogue of the base. */
export async function catalogueProblems(base: Base, path: string): Promise<Problem[]> {
  return (await examine(base, await asOnBase(base, path), [])).after;
}
