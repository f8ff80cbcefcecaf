import { keyOf } from '../../support/digest.ts';
import { tail } from '../../support/text.ts';
import type { Progress } from '../progress.ts';
import { describeLimit } from './limits.ts';
import type { TestSetup } from './test-run.ts';
import type { TreeOutcome, TreeRun, Workspace } from './workspace.ts';

/** The project's `ci` command, and whether it can judge a change to this base. */
export type ProjectChecks =
  | { status: 'none' }
  | { status: 'red'; command: string; cause: string; detail: string }
  | { status: 'green'; command: string; run(files: TreeRun['files']): Promise<TreeOutcome> };

type Fact = { durationMs: number } | { cause: string; detail: string };

export async function openProjectChecks(
  workspace: Workspace,
  { command, setup, fresh, progress }: { command: string; setup: TestSetup; fresh: boolean; progress: Progress },
): Promise<ProjectChecks> {
  const { cache, settings } = workspace.machine;
  const script = setup.build ? `(\n${setup.build}\n) || exit\n${command}` : command;
  const run = (files: TreeRun['files'], baseMs?: number) =>
    workspace.run({ script, files, credentials: setup.credentials, timeMs: workspace.timeLimit(baseMs) });

  async function tryOnBase(): Promise<Fact> {
    progress({ type: 'step', text: `Running the base's own checks: ${command}` });
    const outcome = await run([]);
    if (outcome.status === 'exited' && outcome.code === 0) return { durationMs: outcome.durationMs };
    const cause =
      outcome.status === 'limit' ? describeLimit(outcome.limit, settings).words : `exited with ${outcome.code}`;
    return { cause, detail: tail(outcome.output) };
  }

  const key = keyOf('ci', workspace.key, script, setup.credentials, workspace.timeLimit());
  const known = fresh ? undefined : await cache.readFact<Fact>(key);
  const fact = known ?? (await tryOnBase());
  if (!known) await cache.writeFact(key, fact);
  if ('cause' in fact) return { status: 'red', command, ...fact };
  return { status: 'green', command, run: (files) => run(files, fact.durationMs) };
}
