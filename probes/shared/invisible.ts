import type { CapabilityUse, Position } from '../../src/engine/languages/analysis.ts';

type Ranges = readonly { start: number; end: number }[];

interface Source {
  text: string;
  strings: Ranges;
  comments: Ranges;
  positionAt(index: number): Position;
}

const INVISIBLE_RUN = /[\p{Default_Ignorable_Code_Point}\u2028\u2029]+/gu;
const REORDERS = /[\u202A-\u202E\u2066-\u2069]/u;
const JOINS_TEXT = /^[\p{Join_Control}\p{Variation_Selector}\u00AD\u061C\u200B\u200E\u200F]{1,2}$/u;
const FLAG_TAGS = /^\u{1F3F4}[\u{E0061}-\u{E007A}]{4,6}\u{E007F}$/u;
const MAX_RUNS = 5000;

/** Characters that make the code that runs differ from the code that a reviewer sees. */
export function findInvisible({ text, strings, comments, positionAt }: Source): CapabilityUse[] {
  const runs = [...text.matchAll(INVISIBLE_RUN)];
  if (runs.length === 0) return [];
  const [CODE, STRING, COMMENT] = [0, 1, 2];
  const places = new Uint8Array(text.length).fill(CODE);
  for (const { start, end } of strings) places.fill(STRING, start, end);
  for (const { start, end } of comments) places.fill(COMMENT, start, end);

  function isPartOfText(run: string, index: number): boolean {
    if (places[index] === CODE || REORDERS.test(run)) return false;
    if (places[index] === COMMENT && run.length <= 2) return true;
    const neighbours = text.charAt(index - 1) + text.charAt(index + run.length);
    return (
      (JOINS_TEXT.test(run) && /\P{ASCII}/u.test(neighbours)) || FLAG_TAGS.test(text.slice(index - 2, index) + run)
    );
  }

  return runs
    .filter(({ 0: run, index }) => !isPartOfText(run, index))
    .slice(0, MAX_RUNS)
    .map(({ 0: run, index }) => {
      const point = (REORDERS.exec(run)?.[0] ?? run).codePointAt(0) ?? 0;
      const subject = `U+${point.toString(16).toUpperCase().padStart(4, '0')}`;
      const target = places[index] === CODE ? `${subject} in code` : subject;
      return { capability: 'invisible', subject, target, ...positionAt(index) };
    });
}
