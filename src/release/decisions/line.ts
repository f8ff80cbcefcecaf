import { setTimeout as sleep } from 'node:timers/promises';
import type { Progress } from '../../engine/progress.ts';
import type { StoredDecision } from '../../store/tables/decisions.ts';
import { asSluiceError } from '../../support/errors.ts';
import { repeat } from '../../support/repeat.ts';
import { withReleaseLock } from '../lock.ts';
import { because } from '../promotions.ts';
import type { Release } from '../release.ts';
import { ahead, beginDecision, endDecision, openDecisions, readDecision } from './record.ts';

// The process that stored a decision carries it out, since it has the person's terminal and variables. It holds the
// line's lock meanwhile, so whoever holds that lock and finds one `running` has found an interrupted one.

const POLL_MS = 100;
/** How long a decision whose turn has come is left to the process that stored it. */
const GRACE_MS = 2000;

const LOCKS = { ordinary: 'decisions', urgent: 'urgent' } as const;

interface Waiter {
  /** The decision that this process has stored. */
  own?: number;
  progress?: Progress;
  /** Ends the wait for a lock. */
  signal?: AbortSignal;
  /** Called before it takes up a decision that another process has left. */
  beforeTakingOver?(left: StoredDecision): Promise<void>;
}

/** Call it with the lock of the decision's line. */
async function carryOut(release: Release, waiting: StoredDecision, { own, progress }: Waiter): Promise<void> {
  const { store, stopping } = release;
  const decision = await beginDecision(store, waiting);
  if (!decision) return;
  if (decision.id !== own) {
    progress?.({ type: 'step', text: `First finishing an earlier decision: ${decision.action} ${decision.subject}` });
  }
  const ending = await release.carryOut(release, decision, progress).catch(asSluiceError);
  const hasThrown = ending instanceof Error;
  // A stop may be what made it fail, so it is left for the next start.
  if (hasThrown || ending.status === 'failed') stopping?.throwIfAborted();
  const hasEnded = await store.transaction((trx) =>
    endDecision(trx, decision, hasThrown ? { status: 'failed', ...because(ending) } : ending),
  );
  if (hasThrown && hasEnded && decision.id === own) throw ending;
}

/** Returns once `next` finds no decision, carrying out those that nobody else does. */
async function workThrough(release: Release, next: () => Promise<StoredDecision | undefined>, waiter: Waiter) {
  const { own, progress, signal } = waiter;
  let unclaimed: { id: number; since: number } | undefined;
  const isGraceOver = ({ id }: StoredDecision) =>
    unclaimed?.id === id && performance.now() - unclaimed.since > GRACE_MS;
  const takeTurn = async ({ id }: StoredDecision) => {
    const first = await next();
    if (first?.id !== id) return;
    if (id !== own && first.status === 'waiting' && !isGraceOver(first)) {
      unclaimed = { id, since: performance.now() };
      return;
    }
    if (id !== own) await waiter.beforeTakingOver?.(first);
    await carryOut(release, first, waiter);
  };
  for (let first = await next(); first; first = await next()) {
    release.stopping?.throwIfAborted();
    const head = first;
    if (unclaimed?.id === head.id && !isGraceOver(head)) await sleep(POLL_MS);
    else await withReleaseLock(release.repo, () => takeTurn(head), { name: LOCKS[head.line], progress, signal });
  }
}

/** Sees a decision that this process has stored to its end, after all that are ahead of it. */
export async function seeThrough(
  release: Release,
  { id, line }: StoredDecision,
  waiter: Pick<Waiter, 'progress' | 'beforeTakingOver'>,
): Promise<StoredDecision> {
  const { store } = release;
  const next = async () => {
    const open = await ahead(store, line).where('id', '<=', id).execute();
    return open.at(-1)?.id === id ? open[0] : undefined;
  };
  // It may be withdrawn, or finished by another process, while this one waits for a lock.
  const over = new AbortController();
  const watch = async () => {
    if (release.stopping?.aborted || (await readDecision(store, id)).ended_at) over.abort();
  };
  const watcher = repeat(watch, 5 * POLL_MS, () => {});
  try {
    await workThrough(release, next, { ...waiter, own: id, signal: over.signal });
  } catch (error) {
    release.stopping?.throwIfAborted();
    if (error !== over.signal.reason) throw error;
  } finally {
    await watcher.stop();
  }
  return readDecision(store, id);
}

/** Carries out the decisions of one line whose processes have ended. */
export function finishLine(release: Release, line: StoredDecision['line']): Promise<void> {
  const { store, stopping } = release;
  const next = async () => {
    const open = await (line === 'urgent' ? ahead(store, line) : openDecisions(store)).execute();
    return open.some((each) => each.line === line) ? open[0] : undefined;
  };
  return workThrough(release, next, { signal: stopping });
}
