import { type AllowedFile, allowedFiles } from '../../repo/allowlist.ts';
import type { Base } from '../base.ts';
import { formatOf } from '../formats/index.ts';
import { markupProblems } from '../gates/a11y/index.ts';
import { contractProblems, mayBeContract } from '../gates/contract.ts';
import { pageProblems } from '../gates/docs/index.ts';
import { catalogueProblems } from '../gates/i18n-check/index.ts';
import { isCatalogue, localeOf, sourceOf } from '../gates/i18n-check/locale.ts';
import { roleOf } from '../roles.ts';
import { credentialsOf } from '../workspace/credentials/index.ts';
import { maskedDeep } from '../workspace/credentials/mask.ts';
import { withFindings } from './current-findings.ts';
import { refusalToShow, withheld } from './refusal.ts';
import type { ChallengeType, Extra, Withheld } from './types.ts';

/** Records, legal texts and orders to agents are not for a stranger to reword. */
const NOT_PROSE =
  /(^|\/)(\.|(change(s|log)|history|news|releases?|licen[cs]e|copying|notice|patents|authors|code[-_]of[-_]conduct|security|agents|claude|gemini)(\.[\w-]+)*\.\w+$|vendor\/|llms)/i;

const WRITES_MARKUP = /<\/(a|button|div|span|p|li|ul|form|label|nav|table|section|h[1-6])>|<(img|input)\s/;
const NAMES_CONTRACT =
  /^[^\w\r\n]*(openapi|swagger)["']?\s*:|["']?\$schema["']?\s*:\s*["']?https?:\/\/json-schema\.org|"(openapi|swagger)"\s*:\s*"/m;

const WHOLE_FILE = 'Send the whole new file: no diff, no Markdown fence around it, nothing left out.';
const NO_SECRET = 'Add no key, token or other secret.';

const isFixture = (path: string) => roleOf(path.replace(/(^|\/)specs?\//, '$1')) === 'test';
const unless = (fits: boolean, path: string, reason: string) =>
  roleOf(path) === 'settings' ? 'it holds settings' : fits ? undefined : reason;
const holds = async ({ tree }: Base, path: string, pattern: RegExp) => pattern.test((await tree.readText(path)) ?? '');

const contractOf = (base: Base, path: string) => base.fact(['contract', path], () => contractProblems(base, path));

async function sourceRefusal(base: Base, path: string): Promise<Withheld | undefined> {
  const source = sourceOf(base, path);
  if (!source) return formatOf(path) === 'gettext' ? undefined : withheld('it has no `source` to be translated from');
  const refusal = await refusalToShow(base, source);
  return refusal && withheld(`its source ${source} cannot be handed out, since ${refusal.reason}`);
}

async function catalogueExtra(base: Base, { path, source: named }: AllowedFile): Promise<Extra> {
  const source = sourceOf(base, path);
  // Agents read only what the owner has listed, however plain it is which file is meant.
  if (source && !named && !allowedFiles(base.tree, base.config).some((file) => file.path === source))
    return withheld(`agents would need to read ${source}, so name that as its \`source\``);
  const source_catalogue = source ? { path: source, source: await base.tree.readText(source) } : null;
  const problems = await base.fact(['catalogue', path, source], () => catalogueProblems(base, path));
  return withFindings(problems, { locale: localeOf(path, source) ?? null, source_catalogue });
}

export const DOCS: ChallengeType = {
  misfit: (path) => unless(formatOf(path) === 'markdown', path, 'it is not a Markdown page'),
  isWorthProposing: async (_, path) => !isFixture(path) && !NOT_PROSE.test(path),
  needs: 'nothing',
  verb: 'Improve',
  goal: 'Make this page clearer, more correct and easier to follow, and mend what task.findings lists.',
  constraints: [
    WHOLE_FILE,
    'Break no link, and keep the headings that other pages link to.',
    'Add no script or other active HTML. A person must look at any link to a new host.',
    NO_SECRET,
  ],
  extra: async (base, { path }) => withFindings(await base.fact(['page', path], () => pageProblems(base, path))),
};

export const I18N: ChallengeType = {
  misfit: (path) => unless(isCatalogue(path), path, 'it is not a JSON or gettext catalogue'),
  isWorthProposing: async (base, path) => !isFixture(path) && (formatOf(path) === 'gettext' || !!sourceOf(base, path)),
  refusal: sourceRefusal,
  needs: 'nothing',
  verb: 'Translate',
  goal: 'Translate every message of task.source_catalogue into task.locale, and mend what task.findings lists.',
  constraints: [
    WHOLE_FILE,
    "Have exactly the source's keys, with none empty or fuzzy.",
    "Keep the source's placeholders and tags as they are, and add no markup.",
    'Give every plural form that the language has, and write in its script.',
    NO_SECRET,
  ],
  extra: catalogueExtra,
};

export const UX_AGENTS: ChallengeType = {
  misfit: (path) => unless(mayBeContract(path), path, 'it is not JSON, YAML or an llms.txt'),
  isWorthProposing: async (base, path) =>
    !isFixture(path) && (path.endsWith('.txt') || holds(base, path, NAMES_CONTRACT)),
  refusal: async (base, path) =>
    (await contractOf(base, path)) ? undefined : withheld('it is neither OpenAPI nor a JSON Schema'),
  needs: 'nothing',
  verb: 'Improve',
  goal: 'Make this file easier for an agent to use without guessing, and mend what task.findings lists.',
  constraints: [
    WHOLE_FILE,
    'Keep it valid, and keep every operation, parameter, field, enum value and link.',
    'Describe only what is true of the service. A person must look at any new host, type or requirement.',
    NO_SECRET,
  ],
  extra: async (base, { path }) => withFindings((await contractOf(base, path)) ?? []),
};

export const A11Y: Omit<ChallengeType, 'constraints'> = {
  misfit: (path) =>
    unless(formatOf(path) === 'html' || roleOf(path) === 'source', path, 'it is neither HTML nor source code'),
  isWorthProposing: async (base, path) =>
    !isFixture(path) && (formatOf(path) === 'html' || holds(base, path, WRITES_MARKUP)),
  needs: 'tests',
  verb: 'Improve the accessibility of',
  goal: 'Make this markup valid and accessible, and mend what task.findings lists. Keep all of its content, and add no script.',
  async extra(base, { path, test }) {
    const problems = await base.fact(['markup', path, test], () => markupProblems(base, path, test));
    return withFindings(maskedDeep(problems ?? [], (await credentialsOf(base.tree)).mask()));
  },
};
