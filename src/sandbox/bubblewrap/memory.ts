import { readdirSync, readFileSync } from 'node:fs';

const CHECK_EVERY_MS = 20;

/**
 * Calls `onExceeded` when the processes of a launch hold more than `limitMb` together; returns how to stop watching.
 * Resource limits bind one process at a time and cgroups need rights that a user may lack, so the host looks.
 * A run can therefore overshoot by what it can touch between two looks.
 */
export function watchMemory(launcherPid: number, limitMb: number, onExceeded: () => void): () => void {
  const timer = setInterval(() => {
    if (exceeds(processesOf(launcherPid), limitMb * 1024)) onExceeded();
  }, CHECK_EVERY_MS);
  return () => clearInterval(timer);
}

/** The folder in /proc of each process of a launch. */
export function processesOf(launcherPid: number): string[] {
  // The launcher shares the mounts of the run's outer namespace, whose /proc lists the run's processes and no others.
  const proc = `/proc/${launcherPid}/root/proc`;
  const pids = whileAlive(() => readdirSync(proc).filter((name) => /^\d+$/.test(name))) ?? [];
  return pids.map((pid) => `${proc}/${pid}`);
}

function exceeds(folders: string[], limitKb: number): boolean {
  const total = (measure: (folder: string) => number) => folders.reduce((sum, folder) => sum + measure(folder), 0);
  // Resident sizes are cheap but count a page once for each process that shares it, as after a fork.
  return total(residentKb) > limitKb && total(proportionalKb) > limitKb;
}

function residentKb(folder: string): number {
  // A process whose first thread has ended shows its memory only under the others.
  const statusOf = (task: string) => sumFields(`${task}/status`, /^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s+(\d+)/gm);
  const threads = () => whileAlive(() => readdirSync(`${folder}/task`)) ?? [];
  return statusOf(folder) || Math.max(0, ...threads().map((thread) => statusOf(`${folder}/task/${thread}`)));
}

function proportionalKb(folder: string): number {
  const shared = sumFields(`${folder}/smaps_rollup`, /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm);
  return shared ? shared + sumFields(`${folder}/status`, /^VmPTE:\s+(\d+)/gm) : residentKb(folder);
}

function sumFields(file: string, fields: RegExp): number {
  const text = whileAlive(() => readFileSync(file, 'latin1')) ?? '';
  return [...text.matchAll(fields)].reduce((sum, [, kilobytes]) => sum + Number(kilobytes), 0);
}

/** A process may end between being listed and being read. The self-test proves that reading works at all. */
function whileAlive<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
