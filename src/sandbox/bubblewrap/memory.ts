import { readdirSync, readFileSync } from 'node:fs';

/** The folder in /proc of each process of a launch. */
export function processesOf(launcherPid: number): string[] {
  // The launcher shares the mounts of the run's outer namespace, whose /proc lists the run's processes and no others.
  return entriesOf(`/proc/${launcherPid}/root/proc`).filter((entry) => /\/\d+$/.test(entry));
}

export const entriesOf = (folder: string): string[] =>
  (whileAlive(() => readdirSync(folder)) ?? []).map((name) => `${folder}/${name}`);

export function holdsMoreThan(folders: string[], limitKb: number): boolean {
  const total = (measure: (folder: string) => number) => folders.reduce((sum, folder) => sum + measure(folder), 0);
  // Resident sizes are cheap but count a page once for each process that shares it, as after a fork.
  return total(residentKb) > limitKb && total(proportionalKb) > limitKb;
}

function residentKb(folder: string): number {
  // A process whose first thread has ended shows its memory only under the others.
  const statusOf = (task: string) => sumFields(`${task}/status`, /^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s+(\d+)/gm);
  return statusOf(folder) || Math.max(0, ...entriesOf(`${folder}/task`).map(statusOf));
}

function proportionalKb(folder: string): number {
  const shared = sumFields(`${folder}/smaps_rollup`, /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm);
  return shared ? shared + sumFields(`${folder}/status`, /^VmPTE:\s+(\d+)/gm) : residentKb(folder);
}

export function sumFields(file: string, fields: RegExp): number {
  const text = whileAlive(() => readFileSync(file, 'latin1')) ?? '';
  return [...text.matchAll(fields)].reduce((sum, [, kilobytes]) => sum + Number(kilobytes), 0);
}

/** A process may end between being listed and being read. The self-test proves that reading works at all. */
export function whileAlive<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
