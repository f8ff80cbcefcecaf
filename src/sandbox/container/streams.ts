import { type PassThrough, type Readable, Transform } from 'node:stream';
import type { Channel } from './protocol.ts';

/** Far more than the relay puts on a line. */
const LONGEST_LINE = 1024 * 1024;

/** The command's input, as the relay reads it. */
export const encodeInput = (): Transform =>
  new Transform({
    transform: (chunk: Buffer, _, done) => done(null, chunk.length > 0 ? `${chunk.toString('base64')}\n` : undefined),
    flush: (done) => done(null, '\n'),
  });

/** Hands each of the relay's lines to its channel. Any other line is the first process's, and so a status. */
export async function distribute(source: Readable, channels: Map<Channel, PassThrough>, onTooLong: () => void) {
  let rest = '';
  for await (const chunk of source.setEncoding('latin1')) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    if (rest.length > LONGEST_LINE) {
      rest = '';
      onTooLong();
    }
    for (const line of lines) {
      const [name, data = ''] = line.split(' ');
      const channel = channels.get(name as Channel);
      await (channel ? send(channel, Buffer.from(data, 'base64')) : send(channels.get('status'), `${line}\n`));
    }
  }
}

/** Waits for a slow reader, so that a run cannot fill Sluice's memory. */
async function send(channel: PassThrough | undefined, data: Buffer | string): Promise<void> {
  if (!channel || channel.destroyed || channel.write(data)) return;
  await new Promise<void>((resolve) => {
    const proceed = () => {
      channel.off('drain', proceed).off('close', proceed);
      resolve();
    };
    channel.on('drain', proceed).on('close', proceed);
  });
}
