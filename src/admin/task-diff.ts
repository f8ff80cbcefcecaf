import type { Release } from '../release/release.ts';
import { type TaskSummary, taskDiff } from '../task-lane/view.ts';

/** A running task's page is read every few seconds, and one scan serves until the task's next commit. */
const latestScans = new WeakMap<Release, Map<string, Promise<string | null>>>();
const SCANS_KEPT = 8;

/** Until SecOps has approved, showing a task's diff needs a scan for secrets. Null if that fails. */
export async function diffOf(release: Release, task: TaskSummary): Promise<string | null> {
  const { id, task_status, activity, tip, base_commit } = task;
  if (task_status === 'awaiting_user') return taskDiff(release, id);
  if (activity === 'queued' || tip === base_commit) return null;
  const scan = () => taskDiff(release, id).catch(() => null);
  if (activity !== 'running') return scan();

  const scans = latestScans.get(release) ?? new Map<string, Promise<string | null>>();
  const key = `${id} ${base_commit} ${tip}`;
  const diff = scans.get(key) ?? scan();
  latestScans.set(release, new Map([...scans.set(key, diff)].slice(-SCANS_KEPT)));
  return diff;
}
