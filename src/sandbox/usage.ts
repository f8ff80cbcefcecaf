import { readFileSync } from 'node:fs';

/** Milliseconds that a thread has spent on a processor, and in the queue for one, as the kernel counts them. */
export interface Usage {
  running: number;
  queued: number;
}

/** Of a process's first thread. Undefined where it has ended, or the system keeps no such count. */
export function usageOf(procFolder: string): Usage | undefined {
  try {
    const [running = 0, queued = 0, turns = 0] = readFileSync(`${procFolder}/schedstat`, 'latin1')
      .split(' ')
      .map(Number);
    return turns > 0 ? { running: running / 1e6, queued: queued / 1e6 } : undefined;
  } catch {
    return undefined;
  }
}
