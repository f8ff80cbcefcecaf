import { writeFileSync } from 'node:fs';

const REPLIES = 3;

/** Answers each JSON line on stdin with one JSON line on descriptor 3. An answer that throws ends the probe. */
export async function serve<Question>(answer: (question: Question) => unknown): Promise<void> {
  let pending = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    // Only \n ends a line: readline would also split at U+2028, which JSON leaves as it is.
    const lines = (chunk as string).split('\n');
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    for (const line of lines) writeFileSync(REPLIES, `${JSON.stringify(await answer(JSON.parse(line)))}\n`);
  }
}
