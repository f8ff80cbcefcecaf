import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { killGroup } from '../kill-group.ts';
import { bindsOf, type LimitName, type RunSpec } from '../sandbox.ts';
import type { Launch } from '../session.ts';
import { engineProgram, mendFor } from './engine.ts';
import { guardContainer, nameForRun } from './leftovers.ts';
import { planRun, type Setup } from './plan.ts';
import type { Channel } from './protocol.ts';
import { distribute, encodeInput } from './streams.ts';

export function launch(spec: RunSpec, setup: Setup): Launch {
  const { image, ownership } = setup;
  const channels = new Map<Channel, PassThrough>();
  const channel = (name: Channel) => {
    const stream = new PassThrough().on('error', () => {});
    channels.set(name, stream);
    return stream;
  };
  const stdin = encodeInput().on('error', () => {});
  const [stdout, stderr, replies, status] = [
    channel('stdout'),
    channel('stderr'),
    channel('replies'),
    channel('status'),
  ];
  const collected = (spec.collect ?? []).map((_, index) => channel(`file${index}`));
  let client: ChildProcessWithoutNullStreams | undefined;
  let isKilled = false;
  let stop: (limit: LimitName) => void = () => {};

  async function runContainer(): Promise<number | null> {
    const name = nameForRun(spec.limits.timeMs);
    const { args, job } = await planRun(spec, setup, name);
    if (isKilled) return null;
    const release = guardContainer(image.engine, name);
    let code: number | null = null;
    try {
      client = spawn(engineProgram(image.engine), args, { detached: true });
      client.stdin.on('error', () => {}).write(`${JSON.stringify(job)}\n`);
      // It stays open: its end tells the relay that Sluice is gone.
      stdin.pipe(client.stdin, { end: false });
      client.stderr.pipe(stderr, { end: false });
      [[code]] = await Promise.all([once(client, 'close'), distribute(client.stdout, channels, () => stop('output'))]);
    } finally {
      await release(code === 0);
    }
    // Later runs are another user than the one that wrote these.
    for (const { source, writable } of bindsOf(spec)) if (writable && ownership.writer) await ownership.adopt(source);
    return code;
  }

  async function endChannels(): Promise<void> {
    for (const stream of channels.values()) stream.end();
    await Promise.all([stdout, stderr, status, ...collected].map((stream) => finished(stream)));
  }

  return {
    stdin,
    stdout,
    stderr,
    replies,
    status,
    collected,
    closed: runContainer().finally(endChannels),
    reportsEnd: true,
    onLimit(onExceeded) {
      stop = onExceeded;
    },
    usage: () => undefined,
    kill() {
      isKilled = true;
      if (client) killGroup(client);
    },
    mendFor,
  };
}
