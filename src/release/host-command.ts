import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { inScratchFolder } from '../repo/commits.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine, someOf, tail } from '../support/text.ts';

const MAX_SECONDS = 600;
const MAX_OUTPUT_MB = 64;
const KEPT_BYTES = 65_536;

/** If Sluice dies, the command ends too: left running, it could finish after the deploy that replaces it. */
const TETHERED = '(read -r _ <&3 || kill -KILL 0) & exec sh -c "$1" 3<&-';

export interface HostCommand {
  /** Such as "The deploy to beta". */
  label: string;
  command: string;
  cwd: string;
  /** The names of the owner's variables that it gets. */
  inherits: string[];
  env: Record<string, string>;
  seconds?: number;
  signal?: AbortSignal;
}

/** Runs one of the owner's commands, and gives its stdout. What it leaves running in the background stays. */
export function runOnHost(spec: HostCommand): Promise<string> {
  return inScratchFolder(async (folder) => {
    // Files, since a server that the command starts would hold a pipe open, and die when it closed.
    const files = await Promise.all([open(join(folder, 'out'), 'a+'), open(join(folder, 'err'), 'a+')]);
    try {
      const failure = await runInto(files, spec);
      const [stdout = '', stderr = ''] = await Promise.all(files.map(endOf));
      if (failure) throw explain(spec, failure, stderr.trim() || stdout);
      return stdout;
    } finally {
      await Promise.all(files.map((file) => file.close()));
    }
  });
}

async function runInto(files: FileHandle[], spec: HostCommand): Promise<string | undefined> {
  const { command, cwd, inherits, env, seconds = MAX_SECONDS, signal } = spec;
  const inherited = Object.fromEntries(['PATH', 'HOME', ...inherits].map((name) => [name, process.env[name]]));
  const child = spawn('/bin/sh', ['-c', TETHERED, 'sh', command], {
    cwd,
    env: { ...inherited, ...env },
    detached: true,
    stdio: ['ignore', ...files.map(({ fd }) => fd), 'pipe'],
  });
  const tether = (child.stdio[3] as Writable).on('error', () => {});
  let cutShort: string | undefined;
  const cut = (why: string) => {
    cutShort ??= why;
    tether.destroy();
    child.kill('SIGKILL');
  };
  const deadline = performance.now() + seconds * 1000;
  const watcher = setInterval(() => {
    if (signal?.aborted) cut('was stopped');
    if (performance.now() > deadline) cut(`passed the limit of ${seconds} seconds`);
    if (files.some(({ fd }) => fstatSync(fd).size > MAX_OUTPUT_MB << 20))
      cut(`printed more than the limit of ${MAX_OUTPUT_MB} MB`);
  }, 100);
  try {
    const [code, killedBy] = await once(child, 'exit');
    return cutShort ?? (code === 0 ? undefined : `ended with ${killedBy ?? `exit code ${code}`}`);
  } finally {
    clearInterval(watcher);
    if (!cutShort) await new Promise((resolve) => tether.write('\n', resolve));
    tether.destroy();
  }
}

async function endOf(file: FileHandle): Promise<string> {
  const position = Math.max(0, (await file.stat()).size - KEPT_BYTES);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(KEPT_BYTES), 0, KEPT_BYTES, position);
  return new TextDecoder().decode(buffer.subarray(0, bytesRead));
}

function explain({ label, inherits }: HostCommand, failure: string, output: string): SluiceError {
  const secrets = inherits
    .flatMap((name) => process.env[name]?.split(/\r?\n/) ?? [])
    .filter(({ length }) => length >= 4);
  const masked = secrets
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, '***'), output);
  const words = oneLine(tail(masked, 5)).slice(-500).replace(/\.$/, '');
  const unset = inherits.filter((name) => process.env[name] === undefined);
  const mend = unset.length > 0 ? `Sluice was started without ${someOf(unset)}.` : undefined;
  return new SluiceError(`${label} ${failure}${words && `: ${words}`}.`, { mend });
}
