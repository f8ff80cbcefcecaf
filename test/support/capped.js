import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { vi } from 'vitest';
import { SLUICE } from './cli.js';
import { databaseOf } from './postgres.js';
import { listening } from './services.js';

export const KB = 1024;
export const MB = 1024 * KB;

/** The cap on the heap leaves out buffers, which the cap on data counts. The time is a cap, and no measure of speed. */
const CAPS = [`--data=${448 * MB}:`, process.execPath, '--max-old-space-size=160', SLUICE];
const TIME_CAP_MS = 600_000;

const optionsFor = (cwd, env) => ({
  cwd,
  env: { ...process.env, NO_COLOR: '1', ...databaseOf(cwd), ...env },
  timeout: TIME_CAP_MS,
  killSignal: 'SIGKILL',
});

/** Runs the executable under the caps. `code` is a signal's name if one of them ended it. */
export function cappedSluice(args, { cwd, env }) {
  return new Promise((resolve) => {
    execFile('prlimit', [...CAPS, ...args], optionsFor(cwd, env), (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, said: `${stdout}\n${stderr}`.replace(/\s+/g, ' ') }),
    );
  });
}

/** `sluice serve` under the caps, with the fields that it prints. */
export async function cappedServer(args, { cwd, env }) {
  const child = spawn('prlimit', [...CAPS, 'serve', '--port', '0', '--json', ...args], optionsFor(cwd, env));
  const log = child.stderr.toArray().then((chunks) => chunks.join(''));
  const ended = once(child, 'exit');
  const failed = async () => Promise.reject(new Error(await log));
  const [printed] = await Promise.race([once(child.stdout, 'data'), ended.then(failed)]);
  async function stop() {
    child.kill('SIGTERM');
    return { code: (await ended)[0], log: await log };
  }
  return { ...JSON.parse(printed), stop };
}

/** A server that has just started may have no file on offer yet. */
export const firstChallenge = (agent) => vi.waitUntil(async () => (await agent.next()).data, { timeout: 300_000 });

/** A stream of `piece`, over and over up to `bytes`, that is made only as it is read. */
export function repeated(piece, bytes) {
  const chunk = Buffer.from(piece.repeat(Math.ceil((64 * KB) / piece.length)));
  return Readable.from(Array.from({ length: Math.ceil(bytes / chunk.length) }, () => chunk));
}

/** A server that gives every request the same long answer. `finished` counts those that were read to their end. */
export async function flooding(piece, bytes, headers = {}) {
  const server = await listening((request, response) => {
    request.resume();
    response.writeHead(200, headers);
    pipeline(repeated(piece, bytes), response).then(
      () => server.finished++,
      () => 'The client has hung up.',
    );
  });
  return Object.assign(server, { finished: 0 });
}

export const nested = (depth, [open, close] = '[]') => open.repeat(depth) + close.repeat(depth);
