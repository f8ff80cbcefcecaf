import type { Readable } from 'node:stream';
import { oneLine } from '../support/text.ts';
import type { LimitName, RunOutcome, RunSpec, Session } from './sandbox.ts';

/** What the part of Sluice inside a run says about it, one line each. `ended` is followed by the exit code. */
export const STATUS = {
  started: 'started',
  diskFull: 'disk-full',
  outOfMemory: 'out-of-memory',
  outOfProcesses: 'out-of-processes',
  ended: 'ended',
} as const;

/** A run as its back end started it. */
export interface Launch extends Pick<Session, 'stdin' | 'replies' | 'usage'> {
  stdout: Readable;
  stderr: Readable;
  status: Readable;
  /** In the order of `collect`. */
  collected: Readable[];
  /** The launcher's exit code, once every process and stream has ended. Rejects where there was none to start. */
  closed: Promise<number | null>;
  /** For a launcher that can itself fail midway: only `STATUS.ended` then shows that the command came to its end. */
  reportsEnd: boolean;
  /** For limits that the back end watches. */
  onLimit(stop: (limit: LimitName) => void): void;
  kill(): void;
  /** What to do about a launch that failed with these words, where the symptom is a known one. */
  mendFor(said: string): string | undefined;
}

/** Holds a launch to its time and output, and tells the command's failures from the sandbox's. */
export function supervise(launch: Launch, { limits, collect = [] }: RunSpec): Session {
  const started = performance.now();
  let exceeded: LimitName | undefined;
  const stop = (limit?: LimitName) => {
    exceeded ??= limit;
    launch.kill();
    // Unread replies would keep the pipe, and so the outcome, open.
    launch.replies.resume();
  };
  const capture = (...sources: Readable[]) => captureText(sources, limits.outputBytes, () => stop('output'));
  const [stdout, output, status] = [
    capture(launch.stdout),
    capture(launch.stdout, launch.stderr),
    capture(launch.status),
  ];
  const files = launch.collected.map((source) => capture(source));
  const timer = setTimeout(stop, limits.timeMs, 'time');
  launch.onLimit(stop);

  function notStarted(said: string): RunOutcome {
    const cause = oneLine(said, 400) || (exceeded ? `it passed its ${exceeded} limit first` : 'the cause is not known');
    return {
      status: 'sandbox_failed',
      cause: `The sandbox did not start: ${cause.replace(/\.?$/, '.')}`,
      mend: launch.mendFor(said),
    };
  }

  function outcomeOf(launcherCode: number | null): RunOutcome {
    if (!status().includes(STATUS.started)) return notStarted(output());
    const limit = exceeded ?? limitIn(status());
    if (limit) return { status: 'limit', limit, output: output() };
    const code = launch.reportsEnd ? codeIn(status()) : launcherCode;
    if (code === null)
      return { status: 'sandbox_failed', cause: 'The sandbox failed midway, or was stopped from outside.' };
    return {
      status: 'exited',
      code,
      stdout: stdout(),
      output: output(),
      collected: Object.fromEntries(collect.map((name, index) => [name, files[index]?.() ?? ''])),
      durationMs: performance.now() - started,
    };
  }

  const outcome = launch.closed
    .then(outcomeOf, (error: Error) => notStarted(error.message))
    .finally(() => clearTimeout(timer));
  return { stdin: launch.stdin, replies: launch.replies, outcome, usage: launch.usage, stop };
}

function limitIn(status: string): LimitName | undefined {
  if (status.includes(STATUS.outOfMemory)) return 'memory';
  if (status.includes(STATUS.outOfProcesses)) return 'processes';
  return status.includes(STATUS.diskFull) ? 'disk' : undefined;
}

function codeIn(status: string): number | null {
  const code = new RegExp(`${STATUS.ended} (\\d{1,3})\\n$`).exec(status)?.[1];
  return code === undefined ? null : Number(code);
}

function captureText(sources: Readable[], maxBytes: number, onOverflow: () => void): () => string {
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
