import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { SLUICE } from './cli.js';
import { databaseOf } from './postgres.js';
import { NO_LIMITS } from './server.js';

/** A command that runs until the test ends. `ready` gives what it printed, or undefined if it ended first; `said` its stderr. */
export function spawnSluice(args, { cwd, env }) {
  const child = spawn(process.execPath, [SLUICE, ...args, '--json'], {
    cwd,
    env: { ...process.env, ...NO_LIMITS, ...databaseOf(cwd), ...env },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const chunks = [];
  const said = () => Buffer.concat(chunks).toString();
  const log = once(
    child.stderr.on('data', (chunk) => chunks.push(chunk)),
    'end',
  ).then(said);
  const ended = once(child, 'exit').then(async ([code]) => ({ code, log: await log }));
  const printed = once(child.stdout, 'data').then(([text]) => JSON.parse(text));
  return {
    ready: Promise.race([printed, ended.then(() => undefined)]),
    ended,
    said,
    hasEnded: () => child.exitCode !== null,
    end(signal) {
      child.kill(signal);
      return ended;
    },
  };
}

export const linesOf = (log) => log.split('\n').filter(Boolean).map(JSON.parse);
