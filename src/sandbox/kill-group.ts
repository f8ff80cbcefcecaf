import type { ChildProcess } from 'node:child_process';

/** Ends a detached child and whatever it started, unless it has ended already. */
export function killGroup({ pid, exitCode, signalCode }: ChildProcess): void {
  if (!pid || exitCode !== null || signalCode !== null) return;
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    // Children that end together are all reaped before the first of them is reported. macOS says EPERM of such a group.
    if (!['ESRCH', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}
