import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { killGroup } from '../kill-group.ts';
import { askEngine, type EngineName, engineProgram } from './engine.ts';

export const LABEL = 'sluice.run';

const SPARE_MS = 60_000;
const REMOVAL_MS = 30_000;

/** It holds the time by which the run must have ended, so that any Sluice can tell a leftover from another's run. */
export const nameForRun = (timeMs: number): string =>
  `sluice-${Math.ceil(Date.now() + timeMs + SPARE_MS)}-${randomBytes(6).toString('hex')}`;

/**
 * A container belongs to the engine and would outlive Sluice. This starts a process that removes it as soon as Sluice is
 * gone, and gives the way to end that process: with the removal, or without where the container has ended by itself.
 */
export function guardContainer(engine: EngineName, name: string): (hasEnded: boolean) => Promise<void> {
  const args = ['-c', 'read -r ended || exec "$@"', 'sh', engineProgram(engine), 'rm', '--force', name];
  const guard = spawn('/bin/sh', args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true });
  const exit = once(guard, 'exit').catch(() => 'It never started.');
  guard.stdin.on('error', () => {});
  return async (hasEnded) => {
    guard.stdin.end(hasEnded ? '\n' : '');
    const timer = setTimeout(killGroup, REMOVAL_MS, guard);
    await exit;
    clearTimeout(timer);
  };
}

/** For containers whose guard was killed too. */
export async function removeLeftovers(engine: EngineName): Promise<void> {
  const names = await askEngine(engine, ['ps', '--all', '--filter', `label=${LABEL}`, '--format', '{{.Names}}']);
  const overdue = names.split('\n').filter((name) => Number(/^sluice-(\d+)-\w+$/.exec(name)?.[1]) < Date.now());
  if (overdue.length > 0)
    await askEngine(engine, ['rm', '--force', ...overdue]).catch(() => 'Another process came first.');
}
