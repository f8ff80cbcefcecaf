import type { Random } from '../../../support/random.ts';
import type { Outline, Pattern } from '../../calls/protocol.ts';
import { isTagged, type Kind, partsOf, type Value } from '../../calls/value.ts';
import { type Domain, domainOf, type Habits } from '../domain.ts';
import { itemDomain } from '../fitting.ts';
import { type Sampler, samplerOf } from './patterns.ts';

/** Things to draw from, among which those that only one version has come up half of the time. */
export interface Stock<T> {
  add(key: string | number, make: () => T, isChanged?: boolean): void;
  draw(random: Random): T | undefined;
  readonly size: number;
}

/** What the two versions and their tests say about the inputs that matter to them. */
export interface Vocabulary extends Habits {
  words: Stock<string>;
  /** The code's shortest texts. */
  signs: Stock<string>;
  numbers: Stock<number>;
  patterns: Stock<Sampler>;
  /** Names that the code reads from some object. */
  properties: Stock<string>;
  /** Keys of the dictionaries that tests pass. */
  keys: Stock<string>;
  kinds: Kind[];
  usesClock: boolean;
  awaits: boolean;
  fieldDomain(owner: Domain, name: string): Domain;
  addPattern(pattern: Pattern, isChanged?: boolean): void;
  addValue(value: Value): void;
  addOperand(text: string): void;
}

const MAX_STOCK = 2000;
const MAX_WORD = 500;
const MAX_SIGN = 2;

function stock<T>(): Stock<T> {
  const seen = new Set<string | number>();
  const all: T[] = [];
  const changed: T[] = [];
  return {
    add(key, make, isChanged) {
      if (seen.has(key) || (seen.size >= MAX_STOCK && !isChanged)) return;
      seen.add(key);
      const item = make();
      all.push(item);
      if (isChanged) changed.push(item);
    },
    draw: (random) => random.pick(changed.length > 0 && random.chance(0.5) ? changed : all),
    get size() {
      return all.length;
    },
  };
}

const keyOfPattern = ({ source, flags }: Pattern) => `/${source}/${flags}`;

export function vocabularyOf(before: Outline, after: Outline): Vocabulary {
  const [words, numbers, patterns, properties, keys] = [
    stock<string>(),
    stock<number>(),
    stock<Sampler>(),
    stock<string>(),
    stock<string>(),
  ];

  function fill<From, T>(
    target: Stock<T>,
    of: (outline: Outline) => From[],
    keyOf: (item: From) => string | number,
    make: (item: From) => T,
  ) {
    const [old, now] = [new Set(of(before).map(keyOf)), new Set(of(after).map(keyOf))];
    for (const item of [...of(after), ...of(before)])
      target.add(keyOf(item), () => make(item), old.has(keyOf(item)) !== now.has(keyOf(item)));
  }
  const itself = <T>(item: T) => item;
  fill(words, (outline) => outline.strings, itself, itself);
  const signs = stock<string>();
  fill(signs, (outline) => outline.strings.filter((text) => text.length <= MAX_SIGN), itself, itself);
  fill(numbers, (outline) => outline.numbers, itself, itself);
  fill(patterns, (outline) => outline.patterns, keyOfPattern, samplerOf);
  fill(properties, (outline) => outline.properties.map(({ name }) => name), itself, itself);

  const propertyShapes = new Map(before.properties.map(({ name, shapes }) => [name, shapes]));
  // A field that only the new version reads has no other source for its type.
  const byName = new Map(
    [...after.properties, ...before.properties].map(({ name, shapes }) => [name, domainOf(shapes)]),
  );

  return {
    words,
    signs,
    numbers,
    patterns,
    properties,
    keys,
    propertyShapes,
    kinds: before.kinds,
    hasIntegers: before.hasIntegers,
    awaits: !!before.awaits,
    usesClock: before.usesClock || after.usesClock,
    fieldDomain: (owner, name) =>
      owner.fields.get(name) ??
      (owner.item || owner.open === 'declared' ? undefined : byName.get(name)) ??
      itemDomain(owner),
    addPattern: (pattern, isChanged) => patterns.add(keyOfPattern(pattern), () => samplerOf(pattern), isChanged),
    addOperand(text) {
      if (words.size < 2 * (before.strings.length + after.strings.length) + 200 && text.length > 1)
        words.add(text, () => text);
    },
    addValue(value) {
      for (const part of partsOf(value)) {
        if (typeof part === 'number') numbers.add(part, () => part);
        if (typeof part === 'string' && part.length <= MAX_WORD) words.add(part, () => part);
        for (const [name] of (isTagged(part) && part.fields) || []) keys.add(name, () => name);
      }
    },
  };
}
