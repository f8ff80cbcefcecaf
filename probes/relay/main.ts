import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, readSync, statfsSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Channel, Job } from '../../src/sandbox/container/protocol.ts';
import type { STATUS } from '../../src/sandbox/session.ts';
import { copyLayers } from './tree.ts';

// It ends every process that it may signal, which is right only as the child of a container's first process.
if (process.ppid !== 1) throw new Error('The relay runs only in a container.');
// With no listener, this signal would open the debugger to the run.
process.on('SIGUSR1', () => {});

const send = (channel: Channel, data: Buffer) => process.stdout.write(`${channel} ${data.toString('base64')}\n`);
const report = (status: (typeof STATUS)[keyof typeof STATUS]) => send('status', Buffer.from(`${status}\n`));

function forward(source: Readable, channel: Channel): void {
  source.on('data', (chunk: Buffer) => {
    if (send(channel, chunk)) return;
    source.pause();
    process.stdout.once('drain', () => source.resume());
  });
}

/** `--cpus` shares out time, and programs would still count every core. */
function onFewerCores(most: number | undefined): string[] {
  if (most === undefined) return [];
  const mask = BigInt(
    `0x${/^Cpus_allowed:\s*(\S+)/m.exec(readFileSync('/proc/self/status', 'latin1'))?.[1]?.replaceAll(',', '')}`,
  );
  const allowed = [...mask.toString(2)].reverse().flatMap((bit, core) => (bit === '1' ? core : []));
  const first = Math.floor(Math.random() * allowed.length);
  return ['taskset', '-c', [...allowed, ...allowed].slice(first, first + most).join(',')];
}

async function sendFile(path: string, channel: Channel): Promise<void> {
  let file: number;
  try {
    if (!statSync(path).isFile()) return;
    file = openSync(path, 'r');
  } catch {
    return;
  }
  const chunk = Buffer.alloc(64 * 1024);
  for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk))
    if (!send(channel, chunk.subarray(0, size))) await once(process.stdout, 'drain');
  closeSync(file);
}

function endOthers(): void {
  try {
    process.kill(-1, 'SIGKILL');
  } catch {
    // There were none.
  }
}

function start(job: Job): (line: string) => void {
  copyLayers(job.layers, job.cwd, job.removed);
  // If memory runs out, the run goes before the relay.
  const script = '{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; exec "$@"';
  const child = spawn('/bin/sh', ['-c', script, 'sh', ...onFewerCores(job.cores), ...job.command], {
    cwd: job.cwd,
    env: job.env,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  if (child.pid) report('started');
  forward(child.stdout, 'stdout');
  forward(child.stderr, 'stderr');
  forward(child.stdio[3] as Readable, 'replies');
  child.stdin.on('error', () => {});
  child.on('exit', endOthers);
  child.on('close', async (exitCode, signal) => {
    const code = signal ? 128 + constants.signals[signal] : (exitCode ?? 1);
    if (code !== 0 && job.scratchFolders.some((folder) => statfsSync(folder).bavail === 0)) report('disk-full');
    for (const [index, path] of job.collect.entries()) await sendFile(path, `file${index}`);
    process.stdout.write('', () => process.exit(code));
  });
  return (line) => (line ? child.stdin.write(Buffer.from(line, 'base64')) : child.stdin.end());
}

let takeInput: ((line: string) => void) | undefined;
createInterface({ input: process.stdin })
  .on('line', (line) => {
    if (takeInput) takeInput(line);
    else takeInput = start(JSON.parse(line));
  })
  .on('close', () => process.exit(1));
