import { keyOf } from '../../support/digest.ts';
import { tail } from '../../support/text.ts';
import type { Progress } from '../progress.ts';
import { describeLimit } from '../workspace/limits.ts';
import type { TreeOutcome, TreeRun, Workspace } from '../workspace/workspace.ts';
import type { TestSetup } from './run.ts';

/** The project's `ci` command, and whether it can judge a change to this base. */
export type ProjectChecks =
  | { status: 'none' }
  | ({ status: 'red'; command: string } & Failure)
  | { status: 'green'; command: string; run(files: TreeRun['files']): Promise<TreeOutcome> };

interface Failure {
  cause: string;
  detail: string;
  /** For a limit that the run passed. */
  mend?: string;
  /** When to try again, in milliseconds since 1970. */
  expiresAt: number;
}

type Fact = { durationMs: number } | Failure;

/** A failure may be a busy machine's doing, and switches a gate off. Slow checks are tried again less often. */
const FAILURE_KEPT = { atLeastMs: 5 * 60 * 1000, timesItsDuration: 10 };

export const hasExpired = (fact: Fact | ProjectChecks): boolean => 'cause' in fact && fact.expiresAt <= Date.now();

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
    const startedAt = Date.now();
    const outcome = await run([]);
    if (outcome.status === 'exited' && outcome.code === 0) return { durationMs: outcome.durationMs };
    const { words, mend } =
      outcome.status === 'limit'
        ? describeLimit(outcome.limit, settings)
        : { words: `exited with ${outcome.code}`, mend: undefined };
    const keptMs = Math.max(FAILURE_KEPT.atLeastMs, (Date.now() - startedAt) * FAILURE_KEPT.timesItsDuration);
    return { cause: words, detail: tail(outcome.output), mend, expiresAt: Date.now() + keptMs };
  }

  const key = keyOf('ci', workspace.key, script, setup.credentials, workspace.timeLimit());
  const known = fresh ? undefined : await cache.readFact<Fact>(key);
  const fact = known && !hasExpired(known) ? known : await tryOnBase();
  if (fact !== known) await cache.writeFact(key, fact);
  if ('cause' in fact) return { status: 'red', command, ...fact };
  return { status: 'green', command, run: (files) => run(files, fact.durationMs) };
}
