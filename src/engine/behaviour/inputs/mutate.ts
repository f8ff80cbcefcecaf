import { type Field, isTagged, kindOf, listOf, pairsOf, type Tagged, toNumber, type Value } from '../../calls/value.ts';
import { type Domain, takesOnlyIntegers } from '../domain.ts';
import { isEnumerated, itemDomain } from '../fitting.ts';
import { newDuration, newField, newKey, newMapKey, newTime, newValue, numberFor } from './generate.ts';
import { mutateNumber } from './numbers.ts';
import type { Source } from './source.ts';
import { mutateString } from './strings.ts';

export const MAX_ITEMS = 300;

/** A value that differs a little. Values are shared between cases, so none is ever altered in place. */
export function mutate(value: Value, domain: Domain, source: Source, depth = 0): Value {
  const { random } = source;
  if (random.chance(0.08) || isEnumerated(domain, kindOf(value))) return newValue(domain, source, depth);
  if (typeof value === 'string') return mutateString(value, source);
  if (typeof value === 'boolean') return random.chance(0.8) ? !value : newValue(domain, source, depth);
  if (source.vocabulary.hasIntegers && Number.isSafeInteger(value) && !takesOnlyIntegers(domain) && random.chance(0.1))
    return { kind: 'number', text: `${value}.0` };
  const number = toNumber(value);
  if (number !== undefined) return numberFor(domain, mutateNumber(number, source));
  if (!isTagged(value)) return newValue(domain, source, depth);

  switch (value.kind) {
    case 'list':
    case 'set':
      return { ...value, items: mutateItems(value.items ?? [], domain, source, depth) };
    case 'map':
      return mutateMap(value, domain, source, depth);
    case 'record':
      return { ...value, fields: [...new Map(mutateFields(value.fields ?? [], domain, source, depth))] };
    case 'bytes':
      return {
        ...value,
        items: (value.items ?? []).toSpliced(
          random.below((value.items?.length ?? 0) + 1),
          random.below(2),
          random.below(256),
        ),
      };
    case 'date': {
      const shift = random.between(-40, 40) * (random.pick([1, 1000, 3_600_000, 86_400_000, 86_400_000]) ?? 1);
      return { ...value, text: String(random.chance(0.7) ? Number(value.text) + shift : newTime(source)) };
    }
    case 'duration':
      return { ...value, text: String(Number(value.text) * random.below(2) + newDuration(source)) };
    default:
      return newValue(domain, source, depth);
  }
}

function mutateItems(items: Value[], domain: Domain, source: Source, depth: number): Value[] {
  const { random } = source;
  const at = random.below(items.length);
  const item = items[at];
  const anywhere = () => random.below(items.length + 1);
  const added = () => items.toSpliced(anywhere(), 0, newValue(itemDomain(domain, items.length), source, depth + 1));
  if (item === undefined) return added();
  const altered = () => mutate(item, itemDomain(domain, at), source, depth + 1);
  if (domain.tuple) return items.with(at, altered());
  return random
    .oneOf([
      [8, () => items.with(at, altered())],
      [3, added],
      [2, () => items.toSpliced(anywhere(), 0, altered())],
      [2, () => items.toSpliced(anywhere(), 0, item)],
      [2, () => items.toSpliced(at, 1)],
      [0.5, () => items.slice(0, at)],
      [1, () => random.shuffled(items)],
      [0.3, () => [...items, ...items]],
    ])
    .slice(0, MAX_ITEMS);
}

function mutateMap(map: Tagged, domain: Domain, source: Source, depth: number): Tagged {
  const pairs = pairsOf(map);
  const values = mutateItems(
    pairs.map(([, value]) => value),
    domain,
    source,
    depth,
  );
  return {
    ...map,
    items: values.map((value, index) => listOf([pairs[index]?.[0] ?? newMapKey(domain, source), value])),
  };
}

function mutateFields(fields: Field[], domain: Domain, source: Source, depth: number): Field[] {
  const { random, vocabulary } = source;
  const at = random.below(fields.length);
  const field = fields[at];
  const added = () => [...fields, newField(domain, source, depth)];
  if (!field) return added();
  const [name, value] = field;
  const isOptional = !domain.required.has(name);
  const isData = !domain.fields.has(name);
  return random.oneOf([
    [8, () => fields.with(at, [name, mutate(value, vocabulary.fieldDomain(domain, name), source, depth + 1)])],
    [5, added],
    [isOptional ? 1.5 : 0, () => fields.toSpliced(at, 1)],
    [isData ? 2 : 0, () => fields.with(at, [random.chance(0.5) ? newKey(source) : mutateString(name, source), value])],
    [0.3, () => random.shuffled(fields)],
  ]);
}
