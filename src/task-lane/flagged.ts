import { SHORTEST_MASKED, writtenForms } from '../engine/secrets.ts';
import { keyOf } from '../support/digest.ts';

/** Enough to know a secret in a text, without the secret itself. */
export interface Trace {
  /** A few bits of how it starts, so that most places in a text need no digest. */
  hint: number;
  length: number;
  digest: string;
}

/** The task's id salts its digests. */
export interface Flagged {
  id: string;
  flagged: Trace[];
}

const HINTS = 4093;

function hintAt(text: string, at: number): number {
  let hint = 0;
  for (let index = at; index < at + SHORTEST_MASKED; index++) hint = (hint * 131 + text.charCodeAt(index)) % HINTS;
  return hint;
}

/** The task's traces, with those of some more secrets. */
export function flag({ id, flagged }: Flagged, literals: readonly string[]): Trace[] {
  const added = literals
    .flatMap(writtenForms)
    .filter(({ length }) => length >= SHORTEST_MASKED)
    .map((form) => ({ hint: hintAt(form, 0), length: form.length, digest: keyOf(id, form) }));
  return [...new Map([...flagged, ...added].map((trace) => [trace.digest, trace])).values()];
}

/** Gives a function that finds the flagged secrets in a text, as they are written there. */
export function secretFinder({ id, flagged }: Flagged): (text: string) => string[] {
  const digests = new Set(flagged.map(({ digest }) => digest));
  const lengths = new Map<number, Set<number>>();
  for (const { hint, length } of flagged) lengths.set(hint, (lengths.get(hint) ?? new Set<number>()).add(length));
  return (text) => {
    const found = new Set<string>();
    for (let at = 0; at + SHORTEST_MASKED <= text.length; at++) {
      for (const length of lengths.get(hintAt(text, at)) ?? []) {
        const piece = text.slice(at, at + length);
        if (digests.has(keyOf(id, piece))) found.add(piece);
      }
    }
    return [...found];
  };
}
