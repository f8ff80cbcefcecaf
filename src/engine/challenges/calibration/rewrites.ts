import { z } from 'zod';
import { mutantSchema } from '../../languages/mutation-support.ts';

/** Edits that together keep what a file does, whatever other rewrites are made elsewhere in it. */
const rewriteSchema = z.array(mutantSchema.pick({ start: true, end: true, replacement: true }));

export type Rewrite = z.output<typeof rewriteSchema>;

/** To `{ op: 'rewrites', path, text }`: none for a text that does not parse. */
export const rewritesAnswerSchema = z.object({ rewrites: z.array(rewriteSchema) });

/** Makes the first `count` rewrites that do not touch an earlier one, or bring in the same name. */
export function rewritten(text: string, rewrites: readonly Rewrite[], count: number): string {
  const edits: Rewrite = [];
  let made = 0;
  for (const rewrite of rewrites) {
    if (made === count) break;
    const clashes = rewrite.some((a) =>
      edits.some((b) => (a.start <= b.end && b.start <= a.end) || a.replacement === b.replacement),
    );
    if (clashes) continue;
    edits.push(...rewrite);
    made += 1;
  }
  const bytes = Buffer.from(text);
  let result = '';
  let done = 0;
  for (const { start, end, replacement } of edits.sort((a, b) => a.start - b.start)) {
    result += bytes.toString('utf8', done, start) + replacement;
    done = end;
  }
  return result + bytes.toString('utf8', done);
}
