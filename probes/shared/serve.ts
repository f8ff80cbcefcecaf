import { openSync, readSync, writeFileSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

const REPLIES = 3;

/** Reading blocks, so that nothing which a runner or a test has done to timers or streams can get in its way. */
function* chunksOf(path: string): Generator<string> {
  const [pipe, buffer, decoder] = [openSync(path, 'r'), Buffer.alloc(1 << 16), new StringDecoder()];
  // An old graceful-fs reads nothing unless it is told how much.
  const read = () => readSync(pipe, buffer, 0, buffer.length, null);
  for (let size = read(); size > 0; size = read()) yield decoder.write(buffer.subarray(0, size));
}

/**
 * Answers each JSON line on stdin with one JSON line on descriptor 3, or else through the named pipes in the folder
 * `pipes`. An answer that throws ends the probe.
 */
export async function serve<Question>(answer: (question: Question) => unknown, pipes?: string): Promise<void> {
  const replies = pipes ? openSync(`${pipes}/replies`, 'w') : REPLIES;
  let pending = '';
  for await (const chunk of pipes ? chunksOf(`${pipes}/questions`) : process.stdin.setEncoding('utf8')) {
    // Only \n ends a line: readline would also split at U+2028, which JSON leaves as it is.
    const lines = (chunk as string).split('\n');
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    for (const line of lines) writeFileSync(replies, `${JSON.stringify(await answer(JSON.parse(line)))}\n`);
  }
}
