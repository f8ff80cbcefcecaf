import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../app/app.ts';
import { releaseOf } from '../../app/promotions.ts';
import { recordAudit } from '../../store/audit.ts';
import { findSubjectId, isTaskId } from '../../store/find-id.ts';
import { SluiceError } from '../../support/errors.ts';
import { addTask } from '../../task-lane/add.ts';
import { runTask } from '../../task-lane/run.ts';
import { stopTask } from '../../task-lane/stop.ts';
import { loadTask } from '../../task-lane/task.ts';
import { readTaskFile } from '../../task-lane/task-file.ts';
import type { TimelineEntry } from '../../task-lane/timeline.ts';
import { taskDetails } from '../../task-lane/view.ts';
import { administer } from '../administer.ts';
import type { CommonOptions } from '../command.ts';
import type { RunOptions } from '../commands/run.ts';
import { sluiceHere } from '../invocation.ts';
import { sections } from '../layout.ts';
import { lookOf, printResult, streamsAreJoined } from '../output.ts';
import { withProgress } from '../progress.ts';
import { entryLines, verdictLines } from './timeline.ts';
import { endingLines, headingLines } from './wording.ts';

const EXIT_BLOCKED = 1;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export async function runRun(file: string | undefined, options: RunOptions): Promise<void> {
  const { branch, resume } = options;
  const isNew = file !== undefined || branch !== undefined;
  if (isNew === (resume !== undefined)) {
    throw new SluiceError(isNew ? 'A task that is resumed has its text and its branch.' : 'There is nothing to run.', {
      mend: 'Give a task file, --branch or both; or --resume alone.',
    });
  }
  const story = file === undefined ? undefined : await readTaskFile(file);
  const stopper = new AbortController();
  for (const signal of SIGNALS) process.once(signal, () => stopper.abort(128 + constants.signals[signal]));

  const { timeline: _, ...task } = await administer(options, async (app, actor) => {
    const id = resume === undefined ? await addTask(app, { story, branch, actor }) : await resumed(app, resume, actor);
    await follow(app, id, stopper.signal);
    return taskDetails(app.store, id);
  });
  printResult(options, task, (look) =>
    sections(
      streamsAreJoined() ? [''] : task.verdicts.flatMap((verdict) => verdictLines(verdict, look)),
      endingLines(task, sluiceHere(options), look),
    ).replace(/^\n/, ''),
  );
  if (task.task_status !== 'awaiting_user') process.exitCode = stopper.signal.reason ?? EXIT_BLOCKED;
  // A command that the sandbox has already started would keep this process until its time limit.
  if (stopper.signal.aborted) process.stdout.write('', () => process.exit());
}

export async function runStop(given: string, options: CommonOptions): Promise<void> {
  const { timeline: _, ...task } = await administer(options, async ({ store }, actor) => {
    const id = await findTaskId(store, given, 'stopped');
    await stopTask(store, id, actor);
    return taskDetails(store, id);
  });
  printResult(options, task, (look) => endingLines(task, sluiceHere(options), look).join('\n'));
}

async function findTaskId(store: App['store'], given: string, verb: string): Promise<string> {
  const id = await findSubjectId(store, given);
  if (!isTaskId(id)) throw new SluiceError(`${id} is a candidate, and only a task can be ${verb}.`);
  return id;
}

async function resumed({ store }: App, given: string, actor: string): Promise<string> {
  const id = await findTaskId(store, given, 'resumed');
  await store.transaction((trx) => recordAudit(trx, { actor, action: 'resume_task', subject: id }));
  return id;
}

/** Runs the task with its timeline on stderr. */
function follow(app: App, id: string, stopping: AbortSignal): Promise<void> {
  const look = lookOf(process.stderr);
  return withProgress(
    async (progress, say) => {
      const tell = (entry: TimelineEntry) => {
        const lines = entryLines(entry, look);
        if (lines.length > 0) say(lines);
      };
      const task = await taskDetails(app.store, id);
      say(headingLines(task, look));
      const state = task.timeline.findLast(({ type }) => type === 'state');
      if (state) tell(state);

      // A killed process holds its task for a few seconds more. A living one renews its hold.
      const heldUntil = async () => (await loadTask(app.store, id)).held_until;
      const first = await heldUntil();
      while ((await runTask(releaseOf(app), id, { stopping, tell, progress })) === 'held' && !stopping.aborted) {
        if (![first, null].includes(await heldUntil())) {
          throw new SluiceError(`Another process is running ${id}.`, { mend: `Follow it with sluice show ${id}.` });
        }
        progress({ type: 'step', text: 'Waiting for the last run to let go of the task' });
        await sleep(250);
      }
    },
    { liveOnly: true },
  );
}
