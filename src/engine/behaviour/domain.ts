import type { Shape } from '../calls/protocol.ts';
import { isTagged, type Kind, kindOf, pairsOf, type Tagged, type Value } from '../calls/value.ts';

export type Evidence = Shape['by'] | 'called';

/** All that is known about what a parameter, field or item may be. */
export interface Domain {
  kinds: Map<Kind, Set<Evidence>>;
  /** Declared to take anything, or turns away every other kind on purpose. */
  open?: Shape['by'];
  samples: Value[];
  /** Kinds for which a declaration allows more than its literals. */
  unrestricted: Set<Kind>;
  /** For each kind, the variants that are declared or passed; `''` is the plain one. */
  variants: Map<Kind, Set<string>>;
  key?: Domain;
  item?: Domain;
  tuple?: Domain[];
  fields: Map<string, Domain>;
  required: Set<string>;
  /** The fields of every record that the tests pass. */
  alwaysPassed?: string[];
}

const MAX_SAMPLES = 200;

export const emptyDomain = (): Domain => ({
  kinds: new Map(),
  samples: [],
  unrestricted: new Set(),
  fields: new Map(),
  required: new Set(),
  variants: new Map(),
});

export const ANY_DATA: Domain = { ...emptyDomain(), open: 'declared' };

export function domainOf(shapes: readonly Shape[]): Domain {
  return addShapes(emptyDomain(), shapes);
}

function note(domain: Domain, kind: Kind, evidence: Evidence): void {
  domain.kinds.set(kind, (domain.kinds.get(kind) ?? new Set<Evidence>()).add(evidence));
}

function noteVariant(domain: Domain, kind: Kind, variant = ''): void {
  domain.variants.set(kind, (domain.variants.get(kind) ?? new Set<string>()).add(variant));
}

export const variantsOf = (domain: Domain, kind: Kind): string[] => [...(domain.variants.get(kind) ?? [])];

export const takesOnlyIntegers = (domain: Domain): boolean => String(variantsOf(domain, 'number')) === 'integer';

function fieldOf(domain: Domain, name: string): Domain {
  const field = domain.fields.get(name) ?? emptyDomain();
  domain.fields.set(name, field);
  return field;
}

function addSample(domain: Domain, value: Value): void {
  if (domain.samples.length < MAX_SAMPLES && !domain.samples.includes(value)) domain.samples.push(value);
}

export function addShapes(domain: Domain, shapes: readonly Shape[]): Domain {
  for (const { kind, by, literal, name, key, item, tuple, fields } of shapes) {
    if (kind === 'any') {
      if (domain.open !== 'declared') domain.open = by;
      continue;
    }
    if (by === 'declared' && kind === 'record') {
      // Of several declared records, only what all of them require is required.
      const isFirst = !domain.kinds.get('record')?.has('declared');
      const required = (fields ?? []).filter((field) => field.required).map((field) => field.name);
      domain.required = new Set(required.filter((each) => isFirst || domain.required.has(each)));
    }
    note(domain, kind, by);
    if (literal !== undefined) addSample(domain, literal);
    else if (by === 'declared') domain.unrestricted.add(kind);
    if (name || by !== 'used') noteVariant(domain, kind, name);
    if (key) domain.key = addShapes(domain.key ?? emptyDomain(), key);
    if (item) domain.item = addShapes(domain.item ?? emptyDomain(), item);
    if (tuple) domain.tuple = tuple.map(domainOf);
    for (const field of fields ?? []) addShapes(fieldOf(domain, field.name), field.shapes);
  }
  return domain;
}

/** What holds for all of a file. */
export interface Habits {
  /** How the incumbent treats a field of each name. */
  propertyShapes: ReadonlyMap<string, Shape[]>;
  hasIntegers: boolean;
}

/** Learns from an argument that a test passed. A field that the code does not know by name is an item of a dictionary. */
export function addCalled(domain: Domain, value: Value, file: Habits): void {
  const kind = kindOf(value);
  note(domain, kind, 'called');
  const integer = file.hasIntegers && Number.isInteger(value) ? 'integer' : undefined;
  noteVariant(domain, kind, isTagged(value) ? (kind === 'instance' ? value.text : value.variant) : integer);
  const isWhole = !isTagged(value) || (!value.items && !value.fields) || kind === 'bytes';
  if (isWhole) addSample(domain, value);
  if (isWhole || kind === 'instance') return;
  for (const [key] of kind === 'map' ? pairsOf(value) : []) {
    domain.key ??= emptyDomain();
    addCalled(domain.key, key, file);
  }
  const names = (value.fields ?? []).map(([name]) => name);
  if (kind === 'record') domain.alwaysPassed = (domain.alwaysPassed ?? names).filter((name) => names.includes(name));
  const addItem = (item: Value) => {
    domain.item ??= emptyDomain();
    addCalled(domain.item, item, file);
  };
  membersOf(value).forEach(addItem);
  for (const [name, field] of value.fields ?? []) {
    const known = file.propertyShapes.get(name);
    if (known && !domain.fields.has(name)) addShapes(fieldOf(domain, name), known);
    if (domain.fields.has(name)) addCalled(fieldOf(domain, name), field, file);
    else addItem(field);
  }
}

export const membersOf = (value: Tagged): Value[] =>
  value.kind === 'map' ? pairsOf(value).map(([, item]) => item) : (value.items ?? []);
