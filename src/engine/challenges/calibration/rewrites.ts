import type { Rewrite } from '../../languages/mutation-support.ts';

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
