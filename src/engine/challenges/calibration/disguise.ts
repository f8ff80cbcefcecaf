import { setImmediate } from 'node:timers/promises';
import { diffArrays } from 'diff';
import type { Random } from '../../../support/random.ts';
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

export interface Version {
  text: string;
  rewrites: Rewrite[];
}

export interface CalibrationPair {
  sound: string;
  defective: string;
}

const TRIES = 60;
const REWRITES = { least: 2, most: 5 };
const MAX_EDITS = 150;

const tokensOf = (text: string) => text.match(/[\p{L}\p{N}_$]+|[<>=!&|?+*-]+|\S/gu) ?? [];
const linesOf = (text: string) => text.split('\n');

/** How far a text is from the old version, in tokens and in lines. Undefined if it is too far to be worth comparing. */
function measureAgainst(original: string): (text: string) => string | undefined {
  const views = [tokensOf, linesOf].map((split) => ({ split, parts: split(original) }));
  return (text) => {
    const diffs = views.map(({ split, parts }) => diffArrays(parts, split(text), { maxEditLength: MAX_EDITS }));
    const sizes = diffs.map((diff) =>
      diff?.reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0),
    );
    return sizes.every(Boolean) ? sizes.join() : undefined;
  };
}

/**
 * Rewrites both versions at random until the two are exactly as far from the old version, so that a diff against it
 * favours neither. Undefined if that does not come about.
 */
export async function disguise(
  original: Version,
  mutant: Version,
  random: Random,
): Promise<CalibrationPair | undefined> {
  const distanceOf = measureAgainst(original.text);
  const sound = new Map<string, string>();
  const defective = new Map<string, string>();
  for (let tries = 0; tries < TRIES; tries++) {
    for (const [{ text, rewrites }, found] of [
      [original, sound],
      [mutant, defective],
    ] as const) {
      const variant = rewritten(text, random.shuffled(rewrites), random.between(REWRITES.least, REWRITES.most));
      const distance = distanceOf(variant);
      if (!distance) continue;
      found.set(distance, variant);
      const pair = { sound: sound.get(distance), defective: defective.get(distance) };
      if (pair.sound && pair.defective) return { sound: pair.sound, defective: pair.defective };
    }
    // This runs in the server's process, where requests must not wait for it.
    await setImmediate();
  }
  return undefined;
}
