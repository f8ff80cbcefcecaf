import type { Discovery, Pattern } from '../../../../calls/protocol.ts';

/** Thrown to end a case. The code may catch it, so `ending` stays set and every further step throws again. */
export const STOP = Object.freeze({ stop: true });

type Operand = string | number;

const EDGES = 1 << 16;
const MAX_OPERANDS = 60;
const MAX_PATTERNS = 150;
const MAX_FEATURES = 20_000;

/** 1, 2, 3, 4–7, 8–15, 16–31, 32 or more: running a loop a different number of times is also news. */
const bucketOf = (count: number): number => (count < 4 ? count : Math.min(33 - Math.clz32(count), 7));

const isOperand = (value: unknown): value is Operand =>
  (typeof value === 'string' && value.length < 200) || Number.isFinite(value);

/** Watches a case run, through the calls that `instrument.ts` puts in the file, and says whether it did anything new. */
export function openMonitor(branchCount: number, watched: readonly number[]) {
  const counts = new Uint32Array(branchCount);
  const seenBuckets = new Uint8Array(branchCount);
  /** Which branch has followed which. */
  const seenEdges = new Uint8Array(EDGES);
  let previous = 0;
  const isWatched = new Set(watched);
  const features = new Set<number | string>();
  const closest = new Map<number, number>();
  const written = new WeakSet<object>();
  const patternIds = new Map<string, number>();
  const news = { reached: [0], patterns: [] as Pattern[] };
  const state = {
    isActive: false,
    stepsLeft: Number.POSITIVE_INFINITY,
    ending: undefined as 'hung' | 'exited' | undefined,
  };
  let ran: number[] = [];
  let left: unknown;
  let found: Pick<Discovery, 'isFresh' | 'operands' | 'ordersNaN'> = { isFresh: false };

  function spend(steps: number): void {
    state.stepsLeft -= steps;
    if (state.stepsLeft >= 0) return;
    state.ending ??= 'hung';
    throw STOP;
  }

  function branch(id: number): void {
    if (counts[id] === 0) ran.push(id);
    counts[id] = (counts[id] ?? 0) + 1;
    const edge = (Math.imul(previous, 40_503) ^ id) & (EDGES - 1);
    if (!seenEdges[edge]) [seenEdges[edge], found.isFresh] = [1, true];
    previous = id;
    spend(1);
  }

  function feature(key: number | string): void {
    if (features.has(key) || features.size >= MAX_FEATURES) return;
    features.add(key);
    found.isFresh = true;
  }

  function trace(a: unknown, b: unknown): void {
    const { operands } = found;
    if (!operands || operands.length >= MAX_OPERANDS) return;
    if (a === b || !isOperand(a) || !isOperand(b) || typeof a !== typeof b) return;
    if (!operands.some(([x, y]) => x === a && y === b)) operands.push([a, b]);
  }

  /** Each side of a boundary, the boundary itself, and every step closer to it are news. */
  function equal<T>(site: number, right: T): T {
    if (typeof left === 'number' && typeof right === 'number') {
      const gap = left - right;
      feature(site * 4 + (gap < 0 ? 0 : gap > 0 ? 1 : gap === 0 ? 2 : 3));
      const distance = Math.ceil(Math.log2(1 + Math.abs(gap)) / 2);
      if (distance < (closest.get(site) ?? Number.POSITIVE_INFINITY)) {
        closest.set(site, distance);
        found.isFresh = true;
      }
    } else {
      feature(site * 4 + (left === right ? 2 : 0));
    }
    if (found.operands) trace(left, right);
    return right;
  }

  function search<T>(_site: number, needle: T): T {
    if (!found.operands || !left) return needle;
    const keysOf = (table: object) =>
      table instanceof Map || table instanceof Set ? [...table.keys()] : Object.keys(table);
    const all: unknown[] = typeof left === 'string' ? [left] : Array.isArray(left) ? left : keysOf(left);
    for (const member of all.length > 12 ? [...all.slice(0, 6), ...all.slice(-6)] : all) trace(needle, member);
    return needle;
  }

  /** Which patterns match, and through which groups, is coverage that no branch shows. */
  function matched(pattern: RegExp, match: RegExpExecArray | null): void {
    const { source } = pattern;
    let id = patternIds.get(source);
    if (id === undefined) {
      if (patternIds.size >= MAX_PATTERNS || source.length > 5000) return;
      id = patternIds.size;
      patternIds.set(source, id);
      news.patterns.push({ source, flags: pattern.flags });
    }
    let groups = match ? 1 + Math.min(match[0].length, 3) * 2 + (match.index > 0 ? 8 : 0) : 0;
    for (let group = 1; match && group < Math.min(match.length, 9); group++) if (match[group]) groups |= 8 << group;
    feature(-1 - (id * 4096 + groups));
  }

  return {
    state,
    spend,
    feature,
    matched,
    isWritten: (error: object) => written.has(error),
    hooks: {
      branch,
      enter: branch,
      left<T>(value: T): T {
        left = value;
        return value;
      },
      equal,
      order<T>(site: number, right: T): T {
        if (Number.isNaN(left) || Number.isNaN(right)) found.ordersNaN = true;
        return equal(site, right);
      },
      search,
      written<T>(error: T): T {
        if (error instanceof Object) written.add(error);
        return error;
      },
    },
    begin(steps: number, isTraced = false): void {
      state.stepsLeft = steps;
      state.ending = undefined;
      previous = 0;
      found = { isFresh: false, operands: isTraced ? [] : undefined };
    },
    end(): Omit<Discovery, 'index' | 'types'> & { trail: number[] } {
      for (const id of ran) {
        const bit = 1 << bucketOf(counts[id] ?? 0);
        if (!seenBuckets[id]) news.reached.push(id);
        if (!((seenBuckets[id] ?? 0) & bit)) found.isFresh = true;
        seenBuckets[id] = (seenBuckets[id] ?? 0) | bit;
        counts[id] = 0;
      }
      const trail = ran.filter((id) => isWatched.has(id));
      ran = [];
      state.stepsLeft = Number.POSITIVE_INFINITY;
      const { operands, ordersNaN } = found;
      return { isFresh: found.isFresh && !state.ending, operands, ordersNaN, trail };
    },
    takeNews: () => ({ reached: news.reached.splice(0), patterns: news.patterns.splice(0) }),
  };
}

export type Monitor = ReturnType<typeof openMonitor>;
