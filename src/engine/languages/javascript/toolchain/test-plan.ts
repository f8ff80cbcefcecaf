import { impliedTest } from './implied-test.ts';
import { type Invocation, invocationIn, plainCommand } from './invocation.ts';
import type { Project } from './project.ts';
import { kindOf, programOf, type Step, stepsOfScript, textOf } from './steps.ts';

/** A project's test script, taken apart. */
export interface TestPlan {
  script: string;
  /** The tests alone; undefined when there are none. */
  test?: string;
  invocation?: Invocation;
  /** What builds before the tests. */
  build: (Step & { text: string })[];
  /** Whether the script does more than build and run those tests. */
  doesMore: boolean;
}

const TEST_SCRIPTS = ['test', 'test:unit', 'test-unit', 'unit', 'tests', 'test:ci', 'spec'];

/** Programs that run tests themselves. Any other may be hiding a runner that the project depends on. */
const RUNS_TESTS =
  /^(node|tsx|ts-node|babel-node|sh|bash|uvu|jasmine|karma|qunit|lab|borp|bun|deno|playwright|.*\/.*)$/;

export async function planTests(project: Project): Promise<TestPlan> {
  const { scripts } = project.manifest;
  const emits = !/^[^/\n]*"(noEmit|emitDeclarationOnly)": *true/m.test(await project.textOf(/^tsconfig\.json$/));
  const isReal = (name: string) => stepsOfScript(name, scripts).some((step) => kindOf(step, emits) !== 'nothing');
  const script = TEST_SCRIPTS.find(isReal) ?? 'test';
  const steps = stepsOfScript(script, scripts).filter((step) => kindOf(step, emits) !== 'nothing');
  const ofKind = (kind: ReturnType<typeof kindOf>, among = steps) =>
    among.filter((step) => kindOf(step, emits) === kind);
  const before = (step?: Step) => (step ? steps.slice(0, steps.indexOf(step)) : steps);
  const plan = (tests: Step[], test?: string, invocation?: Invocation): TestPlan => {
    const build = ofKind('build', before(tests[0])).map((step) => {
      const text = withSettings(step, textOf(step));
      return { ...step, text: text === textOf(step) ? text : `(${text})` };
    });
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
  const firstRun = invocations.find(({ step }) => kindOf(step, emits) !== 'check') ?? invocations[0];
  // A run with no arguments has every test, where an earlier one may have had a few.
  const isFull = ({ runner, args, step }: Invocation) =>
    runner === firstRun?.runner && args.length === 0 && step.via[0] === script;
  const invocation = (firstRun?.args.some((word) => word.includes('/')) && invocations.find(isFull)) || firstRun;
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
