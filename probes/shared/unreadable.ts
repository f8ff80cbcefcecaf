import type { Unparsed } from '../../src/engine/formats/protocol.ts';
import type { Position } from '../../src/engine/languages/analysis.ts';

export const MAX_NESTING = 64;
export const TOO_DEEP = `Its nesting passes the limit of ${MAX_NESTING} levels`;

/** Thrown by a reader, for a text that it cannot read. */
export class Unreadable extends Error {
  readonly answer: Unparsed;

  constructor(message: string, more: Omit<Unparsed, 'status' | 'message'> = {}) {
    super(message);
    this.answer = { status: 'invalid', message: message.slice(0, 300), ...more };
  }
}

export async function orInvalid<T>(read: () => T | Promise<T>): Promise<T | Unparsed> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Unreadable) return error.answer;
    throw error;
  }
}

export function positionAt(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
