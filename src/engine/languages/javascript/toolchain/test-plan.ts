import { RUNNERS } from '../../../test-runners/javascript/index.ts';
import { type Invocation, invocationIn, plainCommand } from './invocation.ts';
import { type Project, SOURCE_FILE } from './project.ts';
import { programOf } from './shell.ts';
import { kindOf } from './step-kinds.ts';
import { type Step, stepsOfScript, textOf } from './steps.ts';

/** A project's test script, taken apart. */
export interface TestPlan {
  script: string;
  /** The tests alone; undefined when there are none. */
  test?: string;
  invocation?: Invocation;
  /** What builds before the tests. */
  build: Step[];
  /** Whether the script does more than build and run those tests. */
  doesMore: boolean;
}

const TEST_SCRIPTS = ['test', 'test:unit', 'test-unit', 'unit', 'tests', 'test:ci', 'spec'];

export const TEST_FILE = /(^|\/)(tests?|__tests__|specs?)\/|(^|[/._-])(test|spec)\.[^/]+$|(^|\/)test-[^/]+$/;
const NODE_TEST_FILE = /(^|\/)test\/.*\.[cm]?js$|(^|[/._-])test\.[cm]?js$|(^|\/)test-[^/]+\.[cm]?js$/;

/** Programs that run tests themselves. Any other may be hiding a runner that the project depends on. */
const RUNS_TESTS =
  /^(node|tsx|ts-node|babel-node|sh|bash|uvu|jasmine|karma|qunit|lab|borp|bun|deno|playwright|.*\/.*)$/;

export async function planTests(project: Project): Promise<TestPlan> {
  const { scripts } = project.manifest;
  const emits = !/^\s*[^/\n]*"(noEmit|emitDeclarationOnly)": *true/m.test(await project.textOf(/^tsconfig\.json$/));
  const isReal = (name: string) => stepsOfScript(name, scripts).some((step) => kindOf(step, emits) !== 'nothing');
  const script = TEST_SCRIPTS.find(isReal) ?? 'test';
  const steps = stepsOfScript(script, scripts).filter((step) => kindOf(step, emits) !== 'nothing');
  const ofKind = (kind: ReturnType<typeof kindOf>, among = steps) =>
    among.filter((step) => kindOf(step, emits) === kind);
  const before = (step?: Step) => (step ? steps.slice(0, steps.indexOf(step)) : steps);
  const plan = (tests: Step[], test?: string, invocation?: Invocation): TestPlan => {
    const build = ofKind('build', before(tests[0]));
    const doesMore = steps.length > tests.length + build.length + ofKind('setting').length;
    return { script, test, invocation, build, doesMore };
  };
  // A `cd` or an `export` lasts until the end of its own script.
  const withSettings = (step: Step, command: string) => {
    const settings = ofKind('setting', before(step)).filter(({ via }) =>
      via.every((name, at) => step.via[at] === name),
    );
    return [...settings.map(textOf), command].join(' && ');
  };

  const invocations = (await Promise.all(steps.map((step) => invocationIn(step, project)))).filter((each) => !!each);
  const invocation = invocations.find(({ step }) => kindOf(step, emits) !== 'check') ?? invocations[0];
  if (invocation) {
    return plan([invocation.step], withSettings(invocation.step, await plainCommand(invocation, project)), invocation);
  }

  const others = ofKind('other').filter(({ via }) => via[0] === script);
  const [first] = others;
  const implied = others.some(({ words }) => RUNS_TESTS.test(programOf(words[0])))
    ? undefined
    : await impliedTest(project, first);
  if (implied || !first) return { ...plan(others, implied), doesMore: steps.length > ofKind('build').length };
  const isWhole = others.length === steps.length;
  return plan(
    others,
    isWhole && others.length > 1 ? scripts.get(script) : withSettings(first, others.map(textOf).join(' && ')),
  );
}

/** The runner that dependencies and settings files point to, where no script names one. */
async function impliedTest(project: Project, wrapper: Step | undefined): Promise<string | undefined> {
  const { paths, dependencies, manifest, tree } = project;
  const testFiles = paths.filter((path) => SOURCE_FILE.test(path) && TEST_FILE.test(path));
  if (testFiles.length === 0) return undefined;
  const sample = (await Promise.all(testFiles.slice(0, 20).map((path) => tree.readText(path)))).join('\n');
  const imports = (name: string) => new RegExp(`(from |require\\()["'](${name})["']`).test(sample);
  const isConfigured = (name: keyof typeof RUNNERS) =>
    name in manifest || paths.some((path) => RUNNERS[name].settingsFiles?.test(path) && !path.startsWith('vite.'));
  const isWorkspace = 'workspaces' in manifest || /^packages:/m.test(await project.textOf(/^pnpm-workspace\.yaml$/));
  // Packages that each have their own test script may each have their own settings.
  const uses = (name: keyof typeof RUNNERS) =>
    isWorkspace && wrapper ? dependencies.has(name) && isConfigured(name) : dependencies.has(name);
  const isWrapped = (module: string) => wrapper !== undefined && !isWorkspace && imports(module);

  if (uses('vitest') || isWrapped('vitest')) return 'vitest run';
  if (dependencies.has('react-scripts')) return 'react-scripts test';
  if (uses('jest')) return 'jest';
  if (uses('ava')) return 'ava';
  if (uses('mocha') && (isConfigured('mocha') || paths.some((path) => /^test\/[^/]+\.[cm]?js$/.test(path))))
    return 'mocha';
  if (uses('tap')) return 'tap';
  if (wrapper) return undefined;
  if (uses('tape')) return paths.includes('test.js') ? 'tape test.js' : "tape 'test/**/*.js'";
  const isJavaScript = tree.entries.has('package.json') || imports('node:test');
  return isJavaScript && testFiles.some((path) => NODE_TEST_FILE.test(path)) ? 'node --test' : undefined;
}
