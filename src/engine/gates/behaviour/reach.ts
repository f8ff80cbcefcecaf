import { type ChangedFile, textOf } from '../../../repo/change.ts';
import type { Examination } from '../../behaviour/examine.ts';

/** How much of what changed in a file was run, by calls or by tests. */
export interface Reach {
  changed_branches: number;
  reached_branches: number;
  /** Of those reached. Nothing was compared in them. */
  only_tested_branches: number;
  changed_lines: number;
  reached_lines: number;
  unreached_lines: number[];
}

export function reachOf(
  { before, after }: ChangedFile,
  { outline, changed, unreached, onlyTested }: Examination,
): Reach {
  const [old, now] = [before, after].map((version) =>
    version
      ? textOf(version)
          .split('\n')
          .map((line) => line.trim())
      : [],
  );
  const known = new Set(old);
  const linesOf = (ids: number[]) =>
    [...new Set(ids.flatMap((id) => outline?.branches[id]?.lines ?? []))].sort((a, b) => a - b);
  const unreachedLines = linesOf(unreached);
  // A branch may have changed in one of its lines, or only in its condition.
  const changedLines = linesOf(changed).filter(
    (line) => unreachedLines.includes(line) || !known.has(now?.[line - 1] ?? ''),
  );
  return {
    changed_branches: changed.length,
    reached_branches: changed.length - unreached.length,
    only_tested_branches: onlyTested.length,
    changed_lines: changedLines.length,
    reached_lines: changedLines.length - unreachedLines.length,
    unreached_lines: unreachedLines,
  };
}

/** "line 4", or "lines 4–6, 9" */
export function describeLines(lines: readonly number[]): string {
  const starts = lines.filter((line) => !lines.includes(line - 1));
  const ends = lines.filter((line) => !lines.includes(line + 1));
  const ranges = starts.map((start, index) => (start === ends[index] ? `${start}` : `${start}–${ends[index]}`));
  return `${lines.length === 1 ? 'line' : 'lines'} ${ranges.slice(0, 12).join(', ')}${ranges.length > 12 ? ' and more' : ''}`;
}
