import { isUtf8 } from 'node:buffer';
import type { ChangedFile, FileVersion } from '../../../repo/change.ts';
import { oneLine } from '../../../support/text.ts';
import type { Format } from '../../formats/index.ts';
import type { Invalid } from '../../languages/analysis.ts';
import type { Observation } from '../../report.ts';
import type { Finding } from '../gate.ts';

export type Cause = Pick<Observation, 'rule' | 'mend' | 'line' | 'column'> & { reason: string };

export const SAMPLE_FOLDER =
  /(^|\/)_*((test[-_]?)?fixtures?|test[-_]?data|templates?|snapshots)_*\/|\.fixture\.[^/]+$/i;

const SEND_ALONE = 'Send the file alone, with no Markdown fence or explanation around it.';
const IS_DIFF: Cause = { rule: 'diff', reason: 'it is a diff, not a file', mend: 'Send the whole new file.' };
const IS_FENCED: Cause = { rule: 'markdown_fence', reason: 'it holds a Markdown fence', mend: SEND_ALONE };

const FENCE = /^\s*(```|~~~)/;
const CONFLICT = /^(<{7}|>{7})( |$)/;
const DIFF = /^(diff --git |@@ .*@@|--- (a\/|\/dev\/null)|\+\+\+ |\*\*\* (Begin Patch|Update File)|<{7} SEARCH)/;
const PROSE = /^(#+ |\*\*)?\p{Lu}[\p{L}'’]*[,!.]?( [^\s=;{}]+){2,}$|^\p{Lu}\p{Ll}+[!:.]$/u;

function encodingFault({ content }: FileVersion): string | undefined {
  if (/^(fffe|feff|(?!00)..00..00|00(?!00)..00..)/.test(content.toString('hex', 0, 4))) return 'it is saved as UTF-16';
  return isUtf8(content) ? undefined : 'it is not valid UTF-8';
}

export function encodingCause({ before, after }: ChangedFile): Cause | undefined {
  const reason = after && encodingFault(after);
  const wasEncodedSo = before && encodingFault(before) === reason;
  return reason && (!wasEncodedSo || reason.endsWith('16'))
    ? { rule: 'encoding', reason, mend: 'Save it as UTF-8.' }
    : undefined;
}

export function findingOf(file: string, { reason, ...observation }: Cause): Finding {
  const message = `${file} does not parse: ${oneLine(reason, 300)}.`;
  return { ...observation, file, identity: observation.rule, message, weight: 'fault' };
}

/** Names the mistake behind a parser's complaint, where it is one of the usual ones. */
export function causeOf(text: string, { message, position, endsEarly }: Invalid): Cause {
  const lines = text.split(/\r?\n/, 100_000).map((line) => line.slice(0, 500));
  const first = lines.findIndex((line) => line.trim() !== '');
  const failing = (position?.line ?? 0) - 1;
  const at = (index: number) => ({ line: index + 1, column: 1 });
  // Such a line far from the complaint is more likely inside a string or a comment.
  const near = (pattern: RegExp) =>
    [first, failing, failing - 1, failing + 1].find((index) => pattern.test(lines[index] ?? ''));

  const diff = near(DIFF);
  if (diff !== undefined) return { ...IS_DIFF, ...at(diff) };
  if (near(CONFLICT) !== undefined) {
    const conflict = lines.findIndex((line) => CONFLICT.test(line));
    const mend = 'Resolve the conflict and remove its markers.';
    return { rule: 'conflict_marker', reason: 'it holds a merge-conflict marker', mend, ...at(conflict) };
  }
  if (failing === first && PROSE.test(lines[first]?.trimEnd() ?? '')) {
    const fenced = lines.some((line) => FENCE.test(line)) ? ' and a Markdown fence' : '';
    return { rule: 'prose', reason: `it has prose${fenced} before the code`, mend: SEND_ALONE, ...at(first) };
  }
  const fence = near(FENCE);
  if (fence !== undefined) return { ...IS_FENCED, ...at(fence) };
  if (endsEarly) {
    const reason = `it is cut off, or something in it is never closed (${message})`;
    return { rule: 'cut_off', reason, mend: 'Send the whole file, with every bracket and quote closed.', ...position };
  }
  return {
    rule: position ? 'syntax_error' : 'unreadable',
    reason: message.replace(/\.$/, '').replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase()),
    mend: position ? 'Correct the syntax at this place.' : 'Split the file, or nest it less deeply.',
    ...position,
  };
}

const FENCE_LINE = /^(`{3,}|~{3,})\s*([\w+-]*)\s*$/;
const DIFF_START = /^(diff --git |@@ -\d.*@@|\*\*\* (Begin Patch|Update File)|<{7} SEARCH|--- \S.*\n\+\+\+ )/;
const MAX_CHATTER_LINES = 3;

/** A page may start and end with code of its own, so only a fence that holds a page counts. */
function holdsPage(lines: readonly string[], opening: number): boolean {
  const language = FENCE_LINE.exec(lines[opening] ?? '')?.[2] ?? '';
  const isIntroduced = opening === 0 || (opening === 1 && /^[^#].*[:.]$/.test(lines[0] ?? ''));
  if (/^(markdown|md|gfm)$/i.test(language)) return isIntroduced;
  const fences = lines.filter((line) => FENCE_LINE.test(line)).length;
  const isWhole = fences === 2 && FENCE_LINE.test(lines.at(-1) ?? '');
  return opening === 0 && /^(|text|txt)$/.test(language) && (isWhole || /^(# \S|---$)/.test(lines[1] ?? ''));
}

/** A fence or a diff in place of a file, in formats where those may happen to parse. */
export function wrappingOf(text: string, format: Format): Cause | undefined {
  const all = text.split('\n').map((line) => line.slice(0, 500).trimEnd());
  const lines = all.filter(Boolean);
  const at = (index: number) => ({ line: all.indexOf(lines[index] ?? '') + 1, column: 1 });
  const opening = lines.slice(0, MAX_CHATTER_LINES + 1).findIndex((line) => FENCE_LINE.test(line));
  const startsDiff = (index: number) => DIFF_START.test(lines.slice(index, index + 2).join('\n'));

  if (startsDiff(0) || (opening === 0 && startsDiff(1))) return { ...IS_DIFF, ...at(0) };
  if (opening < 0) return undefined;
  const isInMarkup = lines.slice(0, opening).some((line) => /^\s*(<|\/\*)/.test(line));
  const isWrapped = format === 'markdown' ? holdsPage(lines, opening) : !isInMarkup;
  return isWrapped ? { ...IS_FENCED, ...at(opening) } : undefined;
}
