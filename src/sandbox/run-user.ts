import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The user that a run is, inside and, where root starts it, outside. */
export const RUN_USER = 65534;

export const isRoot = (): boolean => process.geteuid?.() === 0;

/** Only root can give files away. */
export async function giveToRunUser(folder: string): Promise<void> {
  if (isRoot()) await promisify(execFile)('chown', ['-hR', '--', `${RUN_USER}:${RUN_USER}`, folder]);
}
