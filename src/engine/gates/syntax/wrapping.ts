import type { Format } from '../../formats/index.ts';
import { type Cause, IS_DIFF, IS_FENCED } from './causes.ts';

const FENCE = /^(`{3,}|~{3,})\s*([\w+-]*)\s*$/;
const DIFF_START = /^(diff --git |@@ -\d.*@@|\*\*\* (Begin Patch|Update File)|<{7} SEARCH|--- \S.*\n\+\+\+ )/;
const MAX_CHATTER_LINES = 3;

/** A page may start and end with code of its own, so only a fence that holds a page counts. */
function holdsPage(lines: readonly string[], opening: number): boolean {
  const language = FENCE.exec(lines[opening] ?? '')?.[2] ?? '';
  const isIntroduced = opening === 0 || (opening === 1 && /^[^#].*[:.]$/.test(lines[0] ?? ''));
  if (/^(markdown|md|gfm)$/i.test(language)) return isIntroduced;
  const fences = lines.filter((line) => FENCE.test(line)).length;
  const isWhole = fences === 2 && FENCE.test(lines.at(-1) ?? '');
  return opening === 0 && /^(|text|txt)$/.test(language) && (isWhole || /^(# \S|---$)/.test(lines[1] ?? ''));
}

/** A fence or a diff in place of a file, in formats where those may happen to parse. */
export function wrappingOf(text: string, format: Format): Cause | undefined {
  const all = text.split('\n').map((line) => line.slice(0, 500).trimEnd());
  const lines = all.filter(Boolean);
  const at = (index: number) => ({ line: all.indexOf(lines[index] ?? '') + 1, column: 1 });
  const opening = lines.slice(0, MAX_CHATTER_LINES + 1).findIndex((line) => FENCE.test(line));
  const startsDiff = (index: number) => DIFF_START.test(lines.slice(index, index + 2).join('\n'));

  if (startsDiff(0) || (opening === 0 && startsDiff(1))) return { ...IS_DIFF, ...at(0) };
  if (opening < 0) return undefined;
  const isInMarkup = lines.slice(0, opening).some((line) => /^\s*(<|\/\*)/.test(line));
  const isWrapped = format === 'markdown' ? holdsPage(lines, opening) : !isInMarkup;
  return isWrapped ? { ...IS_FENCED, ...at(opening) } : undefined;
}
