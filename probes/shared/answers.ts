import type { Problem } from '../../src/engine/formats/protocol.ts';
import type { Invalid, Position } from '../../src/engine/languages/analysis.ts';

export const MAX_NESTING = 64;
export const TOO_DEEP = `Its nesting passes the limit of ${MAX_NESTING} levels`;

/** Thrown by a reader, for a text that it cannot read. */
export class Unreadable extends Error {
  readonly answer: Invalid;

  constructor(message: string, more: Omit<Invalid, 'status' | 'message'> = {}) {
    super(message);
    this.answer = { status: 'invalid', message: message.slice(0, 300), ...more };
  }
}

export async function orInvalid<T>(read: () => T | Promise<T>): Promise<T | Invalid> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Unreadable) return error.answer;
    throw error;
  }
}

export function positionsIn(text: string): (offset: number) => Position {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}

export const positionAt = (text: string, offset: number): Position => positionsIn(text)(offset);

/** Keeps a reply well under the host's cap. */
const MAX_PROBLEMS = 1000;
const WEIGHTS: Problem['weight'][] = ['fault', 'doubt', 'note'];

export const cut = (text: string, length = 80): string => (text.length > length ? `${text.slice(0, length)}…` : text);

/** Addresses, each once, within what a reply can hold. */
export const listed = (urls: Iterable<string> | null): string[] => [...new Set(urls)].slice(0, 2000);

/** The gravest first, so that the cap never hides a fault behind notes. */
export function capped<Each extends Problem>(problems: readonly Each[]): Each[] {
  const kept = problems
    .toSorted((a, b) => WEIGHTS.indexOf(a.weight) - WEIGHTS.indexOf(b.weight))
    .slice(0, MAX_PROBLEMS)
    .map((each) => ({ ...each, message: cut(each.message, 300), identity: cut(each.identity, 200) }));
  const unlisted = problems.filter(({ weight }) => weight !== 'note').length - MAX_PROBLEMS;
  const [first] = kept;
  if (!first || unlisted <= 0) return kept;
  const message = `It has ${unlisted} findings beyond the limit of ${MAX_PROBLEMS}, which were not compared.`;
  return [...kept, { ...first, rule: 'too_many', weight: 'doubt', message, mend: undefined, identity: `${unlisted}` }];
}
