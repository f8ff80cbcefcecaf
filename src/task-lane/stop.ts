import { setTimeout as sleep } from 'node:timers/promises';
import { recordAudit } from '../store/audit.ts';
import type { Store } from '../store/store.ts';
import { SluiceError } from '../support/errors.ts';
import { HOLD_SECONDS, holdTask } from './hold.ts';
import { isWorking, nextState } from './states.ts';
import { loadTask } from './task.ts';

const POLL_MS = 100;
/** Long enough for the hold of a process that has died to lapse. */
const PATIENCE_MS = 3 * HOLD_SECONDS * 1000;

export const stoppedBy = (actor: string) => new SluiceError(`${actor} stopped it.`, { origin: 'policy' });

/** False while a run holds the task. That run then sees the request, and blocks it with its work kept. */
async function stopIfFree(store: Store, id: string): Promise<boolean> {
  const hold = await holdTask(store, id, () => {});
  if (!hold) return false;
  try {
    const { status, stopped_by } = hold.task;
    if (stopped_by === null) return true;
    const reason = stoppedBy(stopped_by).message;
    const state = isWorking(status) ? nextState(hold.task, { type: 'block', origin: 'policy', reason }) : undefined;
    await hold.save(
      { ...state, queued_at: null, stopped_by: null },
      ...(state ? [{ type: 'state' as const, ...state }] : []),
    );
    return true;
  } finally {
    await hold.release();
  }
}

/** Blocks a task that runs or is queued, whichever process has it, and returns once it is blocked. */
export async function stopTask(store: Store, id: string, actor: string): Promise<void> {
  await store.transaction(async (trx) => {
    const { status, queued_at, stopped_by } = await loadTask(trx, id);
    if (!isWorking(status) && queued_at === null)
      throw new SluiceError(`It is not running, but ${status}.`, { origin: 'policy' });
    if (stopped_by !== null) return;
    await trx.db.updateTable('tasks').set({ stopped_by: actor }).where('id', '=', id).execute();
    await recordAudit(trx, { actor, action: 'stop_task', subject: id });
  });
  for (const started = performance.now(); !(await stopIfFree(store, id)); await sleep(POLL_MS)) {
    if (performance.now() - started > PATIENCE_MS)
      throw new SluiceError('Its run has been told to stop, and has not yet done so.', { mend: 'Look again shortly.' });
  }
}
