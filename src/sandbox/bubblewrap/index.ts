import { execFile, spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { oneLine } from '../../support/text.ts';
import { type LimitName, type RunOutcome, type RunSpec, type Sandbox, type Session, SYSTEM_PATH } from '../sandbox.ts';
import { stdioWith } from './descriptors.ts';
import { describeHost, type Host, RUN_USER } from './host.ts';
import { FD, planLaunch, STATUS } from './launch.ts';
import { watchMemory } from './memory.ts';
import { mendFor } from './mends.ts';
import { usageOfLaunch } from './usage.ts';

export function bubblewrap(privateFolders: string[]): Sandbox {
  const host = describeHost(privateFolders);
  return {
    name: 'bubblewrap',
    open: (spec) => open(spec, host),
    async adopt(folder) {
      if (host.isRoot) await promisify(execFile)('chown', ['-hR', `${RUN_USER}:${RUN_USER}`, '--', folder]);
    },
  };
}

function open(spec: RunSpec, host: Host): Session {
  const { limits, collect = [] } = spec;
  const { program, args, cwd, script } = planLaunch(spec, host);
  const started = performance.now();
  const stdio = stdioWith(FD.firstCollected + collect.length);
  const child = spawn(program, args, { cwd, stdio, env: { PATH: SYSTEM_PATH }, detached: true });
  // A run may close any of its pipes at any time; its outcome says what that meant.
  const pipes = (child.stdio as unknown as (Duplex | null)[]).map((pipe) => pipe?.on('error', () => {}));
  const pipe = (fd: number) => pipes[fd] as Duplex;

  let exceeded: LimitName | undefined;
  const stop = (limit?: LimitName) => {
    exceeded ??= limit;
    if (child.pid && child.exitCode === null && child.signalCode === null) killGroup(child.pid);
    // Unread replies would keep the pipe, and so the outcome, open.
    pipe(FD.replies).resume();
  };
  const capture = (...fds: number[]) => captureText(fds.map(pipe), limits.outputBytes, () => stop('output'));
  const [stdout, output, status] = [capture(1), capture(1, 2), capture(FD.status)];
  const files = collect.map((name, index) => ({ name, text: capture(FD.firstCollected + index) }));

  const timer = setTimeout(stop, limits.timeMs, 'time');
  const stopWatching = watchMemory(child.pid ?? 0, limits.memoryMb, () => stop('memory'));
  pipe(FD.script).end(script);

  function outcomeOf(code: number | null): RunOutcome {
    if (!status().includes(STATUS.started)) {
      const cause =
        oneLine(output(), 400) || (exceeded ? `it passed its ${exceeded} limit first` : 'the cause is not known');
      return {
        status: 'sandbox_failed',
        cause: `The sandbox did not start: ${cause.replace(/\.?$/, '.')}`,
        mend: mendFor(cause),
      };
    }
    const limit = exceeded ?? (status().includes(STATUS.diskFull) ? 'disk' : undefined);
    if (limit) return { status: 'limit', limit, output: output() };
    if (code === null) return { status: 'sandbox_failed', cause: 'The sandbox was stopped from outside.' };
    const collected = Object.fromEntries(files.map(({ name, text }) => [name, text()]));
    return {
      status: 'exited',
      code,
      stdout: stdout(),
      output: output(),
      collected,
      durationMs: performance.now() - started,
    };
  }

  const outcome = new Promise<RunOutcome>((resolve) => {
    child.on('error', (error) =>
      resolve({ status: 'sandbox_failed', cause: `The sandbox did not start: ${error.message}` }),
    );
    child.on('exit', stopWatching);
    child.on('close', (code) => resolve(outcomeOf(code)));
  }).finally(() => {
    clearTimeout(timer);
    stopWatching();
  });
  return {
    stdin: pipe(0),
    replies: pipe(FD.replies),
    outcome,
    usage: () => usageOfLaunch(child.pid ?? 0),
    stop: () => stop(),
  };
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch (error) {
    // Children that end together are all reaped before the first of them is reported.
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

function captureText(sources: Duplex[], maxBytes: number, onOverflow: () => void): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  for (const source of sources) {
    source.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) onOverflow();
      else chunks.push(chunk);
    });
  }
  return () => Buffer.concat(chunks).toString();
}
