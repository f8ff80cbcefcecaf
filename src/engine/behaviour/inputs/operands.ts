import type { Random } from '../../../support/random.ts';
import type { Case, Discovery } from '../../calls/protocol.ts';
import { fromNumber, isTagged, partsOf, transform, type Value } from '../../calls/value.ts';
import { MAX_ITEMS } from './values.ts';

type Operands = NonNullable<Discovery['operands']>;

const MAX_LENGTH = 20_000;
const MAX_PARTS = 24;
const MAX_CASES = 24;

/**
 * Where a case compared something from its input with another value, the cases in which the input holds that value.
 * This is what gets past `if (text === 'open sesame')` in one step.
 */
export function casesFromOperands(original: Case, operands: Operands, random: Random): Case[] {
  const everyPart = new Set(original.calls.flatMap(({ args }) => args.flatMap((arg) => partsOf(arg))));
  const parts = random.shuffled([...everyPart]).slice(0, MAX_PARTS);
  const bothWays = operands.flatMap(([left, right]) => [[left, right] as const, [right, left] as const]);
  const swaps = bothWays.flatMap(([seen, wanted]) =>
    parts.flatMap((part) =>
      replacementsFor(part, seen, wanted).map((replacement) => {
        // A number that was itself compared is a better guess than one that may have gone into the operand.
        const isGuess = typeof part === 'number' && part !== seen;
        return { part, replacement, rank: random.fraction() * (isGuess ? 4 : 1) };
      }),
    ),
  );
  const best = swaps.sort((a, b) => a.rank - b.rank).slice(0, MAX_CASES);
  return best.map(({ part, replacement }) => ({
    seed: original.seed,
    calls: original.calls.map((call) => ({ ...call, args: call.args.map((arg) => replaced(arg, part, replacement)) })),
  }));
}

function replaced(value: Value, part: Value, replacement: Value): Value {
  if (value === part) return replacement;
  if (!isTagged(part)) return transform(value, (each) => (each === part ? replacement : each));
  if (!isTagged(value)) return value;
  return {
    ...value,
    items: value.items?.map((item) => replaced(item, part, replacement)),
    fields: value.fields?.map(([name, field]) => [name, replaced(field, part, replacement)]),
  };
}

function replacementsFor(part: Value, seen: string | number, wanted: string | number): Value[] {
  if (typeof seen === 'number' && typeof wanted === 'number')
    return [wanted, wanted + 1, wanted - 1].flatMap((each) => forNumber(part, seen, each));
  if (typeof seen !== 'string' || typeof wanted !== 'string') return [];
  if (isTagged(part) && part.fields?.some(([name]) => name === seen)) {
    return [
      { ...part, fields: [...new Map(part.fields.map(([name, field]) => [name === seen ? wanted : name, field]))] },
    ];
  }
  if (typeof part !== 'string') return [];
  const at = part.toLowerCase().indexOf(seen.toLowerCase());
  if (at < 0) return [];
  const [head, rest] = [part.slice(0, at), part.slice(at + seen.length)];
  // The comparison may have been `startsWith` or `endsWith`.
  return [head + wanted + rest, ...(seen.length > 1 ? [head + wanted + seen + rest, head + seen + wanted + rest] : [])];
}

function forNumber(part: Value, seen: number, wanted: number): Value[] {
  if (typeof part === 'number') {
    // What was compared may be the input itself, or the input shifted or scaled.
    const scaled = seen === 0 || seen === part ? [] : [(part * wanted) / seen, part + seen - wanted];
    const whole = Number.isInteger(part) ? scaled.map(Math.round) : [];
    return [...new Set([part + wanted - seen, ...scaled, ...whole])].map(fromNumber);
  }
  const isCount = Number.isInteger(wanted) && wanted >= 0;
  if (isTagged(part)) {
    const { items } = part;
    if (!isCount || !items?.length || items.length !== seen || wanted > 4 * MAX_ITEMS) return [];
    return [{ ...part, items: Array.from({ length: wanted }, (_, index) => items[index % items.length] ?? null) }];
  }
  if (typeof part !== 'string') return [];
  const isCode = (code: number) => Number.isInteger(code) && code > 8 && code <= 0x10ffff;
  return [
    isCount && part.length === seen && wanted <= MAX_LENGTH
      ? part.padEnd(wanted, part.at(-1) ?? 'a').slice(0, wanted)
      : part,
    part.replace(String(seen), String(wanted)),
    isCode(seen) && isCode(wanted)
      ? part.replace(String.fromCodePoint(seen), () => String.fromCodePoint(wanted))
      : part,
  ].filter((each) => each !== part);
}
