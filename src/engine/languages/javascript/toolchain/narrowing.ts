import { PROBES_PATH, TREE_PATH } from '../../../../sandbox/sandbox.ts';
import { shellWord } from '../../../../support/text.ts';
import type { TestCommand } from '../../../results/command.ts';
import { RUNNERS } from '../runners/index.ts';
import { type Runner, without } from '../runners/runner.ts';
import { type Invocation, keepingNodeOptions, plainCommand, reportingCommand } from './invocation.ts';
import type { Project } from './project.ts';

/** Options whose value may be a path, and names no test to run. */
const TAKES_A_PATH =
  /^(-[rc]|--(require|import|(experimental-)?loader|env-file|file|config|opts|package|compilers|ignore|exclude|dir|root|root-?[dD]ir|project|tsconfig|setup\w*))$/;

const LOOKS_LIKE_TESTS = /[/*]|\.[cm]?[jt]sx?["']?$|^["']?(\.|src|lib|tests?|specs?|__tests__)["']?$/;

/** Turns a reporting command's refusal to stop at a failure into the opposite. Jest stops only between files. */
const STOPPING = new Map<Runner, [RegExp, string]>([
  [RUNNERS.mocha, [/ --no-bail\b/, ' --bail']],
  [RUNNERS.vitest, [/ --run\b(.*?)(?: --bail=0)?$/, ' --run$1 --bail=1']],
  [RUNNERS.ava, [/ --no-fail-fast\b/, ' --fail-fast']],
]);

/** A check of types runs no code, so it can kill no mutant. */
const optionsIn = (args: string[]): string[] =>
  without(args, { switches: /^--typecheck(\.enabled)?$/ }).filter(
    (word, at, words) => word.startsWith('-') || TAKES_A_PATH.test(words[at - 1] ?? '') || !LOOKS_LIKE_TESTS.test(word),
  );

/** How a runner's command is made to run some files alone, and to run mutants. `inScript` puts a command in its place. */
export async function narrowingOf(
  invocation: Invocation,
  project: Project,
  inScript: (command: string) => string,
): Promise<Pick<TestCommand, 'only' | 'mutantHost'>> {
  const { runner, args } = invocation;
  const only: TestCommand['only'] = async ({ paths, stopsEarly }) => {
    const files = paths.map((path) => shellWord(`${TREE_PATH}/${path}`));
    // Without --test, Node would run the first file alone.
    const switches =
      runner === RUNNERS.jest
        ? ['--runTestsByPath']
        : runner === RUNNERS.node && !args.includes('--test')
          ? ['--test']
          : [];
    const command = await reportingCommand(
      { ...invocation, args: [...optionsIn(args), ...switches, ...files] },
      project,
    );
    const stopping = stopsEarly && STOPPING.get(runner);
    return inScript(stopping ? command.replace(...stopping) : command);
  };

  const hosted = async (probe: string, argsFor: (path: string) => string[], reusesProcess: boolean) => {
    const step = { ...invocation.step, env: invocation.step.env.map(keepingNodeOptions) };
    const command = await plainCommand({ ...invocation, step, args: argsFor(`${PROBES_PATH}/${probe}.cjs`) }, project);
    return { only, mutantHost: { probe, script: inScript(command), reusesProcess } };
  };
  if (runner === RUNNERS.mocha) return hosted('mocha-host', (host) => [...args, `--require=${host}`], true);
  if (runner !== RUNNERS.node) return { only };
  const options = without(optionsIn(args), { switches: /^--test$/, withValue: /^--test-(concurrency|shard)$/ });
  return hosted('node-test-host', (host) => [...options, host], false);
}
