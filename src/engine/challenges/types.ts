import type { OpenLaneTaskType, TaskTypeName } from '../../config/repo-config.ts';
import { type AllowedFile, allowedFiles } from '../../repo/allowlist.ts';
import type { Change } from '../../repo/change.ts';
import { replacementChange, testsChange } from '../../repo/replacement.ts';
import type { Tree } from '../../repo/tree.ts';
import type { Base } from '../base.ts';
import { formatOf } from '../formats/index.ts';
import { markupProblems } from '../gates/a11y/index.ts';
import { contractProblems, mayBeContract } from '../gates/contract.ts';
import { pageProblems } from '../gates/docs/index.ts';
import { catalogueProblems, isCatalogue, localeOf, sourceOf } from '../gates/i18n-check/index.ts';
import { roleOf } from '../roles.ts';
import { credentialsOf } from '../workspace/credentials/index.ts';
import { maskedDeep } from '../workspace/credentials/mask.ts';
import {
  type Extra,
  type FindExtra,
  frameworkAndFindings,
  frameworkAndSurvivors,
  testFramework,
  withFindings,
} from './extras.ts';
import { refusalToShow, type Withheld, withheld } from './refusal.ts';

/** What it means to hand a file out for one task type. */
interface ChallengeType {
  /** Why the type is not for this file, completing "… is withheld:"; undefined where it is. */
  misfit(path: string, base: Base): string | undefined;
  /** Whether `init` proposes the type for a file that it fits. By default it does. */
  isWorthProposing?(base: Base, path: string): Promise<boolean>;
  /** Any reason of its own to withhold a file that is otherwise fit to be shown. */
  refusal?(base: Base, path: string): Promise<Withheld | undefined>;
  /** Tests on the base that fail when the file is emptied, only a suite that runs, or neither. */
  needs: 'tests' | 'suite' | 'nothing';
  /** Whether an answer must come with tests, or is itself the test file. By default tests are optional. */
  tests?: 'required' | 'alone';
  /** Starts the subject of a commit, where the type's name does not read as a verb. */
  verb?: string;
  goal: string;
  constraints: string[];
  /** Asked once for each commit of the base, after the file has qualified. Keep what is costly with `base.fact`. */
  extra?: FindExtra;
  /** Leaves `extra` until an agent wants such a challenge. */
  hasSlowExtra?: boolean;
}

/** Only code needs tests. */
export const needsOf = ({ needs }: ChallengeType, path: string) => (formatOf(path) ? 'nothing' : needs);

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

const DOCS: ChallengeType = {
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

const I18N: ChallengeType = {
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

const UX_AGENTS: ChallengeType = {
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

const A11Y: Omit<ChallengeType, 'constraints'> = {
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

const NOT_SOURCE = { test: 'it is a test', settings: 'it holds settings', other: 'it is not source code' };

function unlessSource(path: string): string | undefined {
  const role = roleOf(path);
  return role === 'source' ? undefined : NOT_SOURCE[role];
}

export const CODE_CONSTRAINTS = [
  'Send the whole new file: no diff, no Markdown fence, nothing left out.',
  'Keep every public name and signature working for existing callers.',
  'Every test that passes now must still pass.',
  'Add no dependency.',
  'Add no use of the network, the file system, processes or the environment, and run no text as code.',
  'Add no key, token or other secret.',
];

const TESTED_CODE = { misfit: unlessSource, needs: 'tests', constraints: CODE_CONSTRAINTS } as const;

const STEADY_TESTS = [
  'Tests go to task.tests_path, and use task.test_framework. They may import the file and what the existing tests import.',
  "Tests must pass every time, and must not read the source's text.",
];

const FIXED_CODE = {
  ...TESTED_CODE,
  tests: 'required',
  constraints: [
    ...CODE_CONSTRAINTS,
    'Send "tests": a whole new test file, in which a test fails on the file as it is and passes on yours.',
    'Show the fault through names that the file already has, and run every line that you change.',
    ...STEADY_TESTS,
  ],
  extra: testFramework,
} satisfies Partial<ChallengeType>;

export const CHALLENGE_TYPES: Record<OpenLaneTaskType, ChallengeType> = {
  refactor: {
    ...TESTED_CODE,
    goal: 'Make this file clearer and simpler to maintain, with exactly the same behaviour.',
  },
  perf: {
    ...TESTED_CODE,
    goal: 'Make this file faster, with exactly the same behaviour. Inputs vary, so remembering answers gains nothing.',
    verb: 'Speed up',
  },
  fix: {
    ...FIXED_CODE,
    goal: 'Find an input on which this file does the wrong thing, mend it, and show it with a test. If you find none, decline.',
  },
  security: {
    ...FIXED_CODE,
    verb: 'Secure',
    extra: frameworkAndFindings,
    goal: 'Find a way in which hostile input can abuse this file, close it, and show it with a test. If you find none, decline.',
  },
  tests: {
    misfit: unlessSource,
    needs: 'suite',
    tests: 'alone',
    verb: 'Test',
    goal: 'Write tests that pass on this file as it is, and fail on as many of task.surviving_mutants as you can.',
    constraints: [
      'Send one whole new test file as "candidate": no diff, no Markdown fence. The source stays as it is.',
      'At least one of task.surviving_mutants must make a test fail.',
      ...STEADY_TESTS,
      'Add no dependency, and no key, token or other secret.',
    ],
    extra: frameworkAndSurvivors,
    hasSlowExtra: true,
  },
  a11y: { ...A11Y, constraints: CODE_CONSTRAINTS },
  docs: DOCS,
  i18n: I18N,
  'ux-agents': UX_AGENTS,
};

interface Answer {
  /** The file of the base that the answer is about. */
  path: string;
  content: Buffer;
  tests?: Buffer;
  testsPath(): Promise<string>;
}

export const candidateIsTests = (taskType: TaskTypeName): boolean =>
  taskType !== 'feature' && CHALLENGE_TYPES[taskType].tests === 'alone';

/** What an answer for one file would do to `tree`. */
export async function candidateChange(tree: Tree, taskType: TaskTypeName, answer: Answer): Promise<Change> {
  const { path, content, tests, testsPath } = answer;
  if (candidateIsTests(taskType)) return testsChange(tree, path, { path: await testsPath(), content });
  return replacementChange(tree, { path, content, tests: tests && { path: await testsPath(), content: tests } });
}
