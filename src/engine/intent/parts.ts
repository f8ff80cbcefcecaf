import { diffArrays } from 'diff';
import { distance } from 'fastest-levenshtein';
import type { ChangedFile } from '../../repo/change.ts';
import { languageOf } from '../languages/index.ts';

/** The smallest piece of a diff that can be undone by itself. */
export interface Part {
  /** The new version's lines that it covers, counted from 1. A part that only removes has a `count` of 0. */
  line: number;
  count: number;
  /** What stood there before. */
  old: string[];
}

export interface Span {
  line: number;
  lastLine: number;
}

const MAX_EDITS = 3000;
const COMMENT = /^\s*($|\/\/|\/\*|\*[\s/]|\*$|#(\s|$))/;

/** Latin-1 gives every byte back as it was. */
const linesOf = (version: ChangedFile['after']): string[] =>
  version?.content.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];

const isAlike = (a: string, b: string): boolean =>
  a.length + b.length < 1000 && distance(a.trim(), b.trim()) * 2 < Math.max(a.trim().length, b.trim().length);

/** Neighbouring lines may have changed for different reasons, so each edited line is a part of its own. */
function split(old: string[], now: string[], line: number): Part[] {
  const runs = diffArrays(old, now, { comparator: isAlike, maxEditLength: 100 });
  if (!runs) return [{ line, count: now.length, old }];
  const parts: Part[] = [];
  let [from, at, open]: [number, number, Part?] = [0, line];
  for (const { added, removed, count } of runs) {
    if (added || removed) {
      if (!open) {
        open = { line: at, count: 0, old: [] };
        parts.push(open);
      }
      if (added) open.count += count;
      else open.old.push(...old.slice(from, from + count));
    } else {
      open = undefined;
      parts.push(
        ...old.slice(from, from + count).map((text, offset) => ({ line: at + offset, count: 1, old: [text] })),
      );
    }
    from += added ? 0 : count;
    at += removed ? 0 : count;
  }
  return parts;
}

/** In the order of their lines. */
export function partsOf({ before, after }: ChangedFile): Part[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const runs = diffArrays(old, now, { maxEditLength: MAX_EDITS });
  if (!runs) return [{ line: 1, count: now.length, old }];
  const parts: Part[] = [];
  let line = 1;
  for (const [index, { added, removed, value }] of runs.entries()) {
    const next = runs[index + 1];
    if (removed) parts.push(...split(value, next?.added ? next.value : [], line));
    else if (added && !runs[index - 1]?.removed) parts.push(...split([], value, line));
    if (!removed) line += value.length;
  }
  return parts;
}

const ENDING = /,?(\s*)$/;

/** Without comments. A line of JSON keeps its new comma, which belongs to the line after it. */
export function worthUndoing(file: ChangedFile, parts: readonly Part[]): Part[] {
  const now = linesOf(file.after);
  return parts.flatMap((part) => {
    const added = now.slice(part.line - 1, part.line - 1 + part.count);
    if (languageOf(file.path) && [...part.old, ...added].every((text) => COMMENT.test(text))) return [];
    if (!file.path.endsWith('.json') || part.count !== 1 || part.old.length !== 1) return part;
    const old = part.old.map((text) => text.replace(ENDING, added[0]?.trimEnd().endsWith(',') ? ',$1' : '$1'));
    return old[0] === added[0] ? [] : { ...part, old };
  });
}

/** The file with these of its parts undone. */
export function undone(file: ChangedFile, parts: readonly Part[]): ChangedFile {
  if (!file.after) return file;
  const lines = linesOf(file.after);
  for (const { line, count, old } of parts.toSorted((a, b) => b.line - a.line || b.count - a.count))
    lines.splice(line - 1, count, ...old);
  return { ...file, after: { ...file.after, content: Buffer.from(lines.join(''), 'latin1') } };
}

/** Parts that lie in one function belong together. It goes into a function only where all of them lie there. */
export function grouped(parts: readonly Part[], functions: readonly Span[]): Part[][] {
  const holds = (span: Span, { line }: Part) => span.line <= line && line <= span.lastLine;
  const dividing = functions
    .filter((span) => !parts.every((part) => holds(span, part)))
    .sort((a, b) => b.lastLine - b.line - (a.lastLine - a.line));
  const groups = new Map<Span | Part, Part[]>();
  for (const part of parts) {
    const key = dividing.find((span) => holds(span, part)) ?? part;
    groups.set(key, [...(groups.get(key) ?? []), part]);
  }
  return [...groups.values()];
}
