import { HEIR, isTagged, type Kind, kindOf, pairsOf, toNumber, type Value } from '../calls/value.ts';
import {
  ANY_DATA,
  type Domain,
  type Evidence,
  emptyDomain,
  membersOf,
  takesOnlyIntegers,
  variantsOf,
} from './domain.ts';

const PLAIN: Kind[] = ['string', 'number', 'boolean', 'list', 'record'];
const NULLISH: Kind[] = ['null', 'undefined'];

/** Tests that pass this many kinds in one place show that it takes any data. */
const POLYMORPHIC_KINDS = 3;

const has = (evidence: Set<Evidence>, ...wanted: Evidence[]) => wanted.some((each) => evidence.has(each));

/** The kinds that the place is meant for. How the code merely uses a value counts only where nothing says more. */
export function usualKinds({ kinds }: Domain): Kind[] {
  const solid = [...kinds].filter(([kind]) => !NULLISH.includes(kind));
  const isStated = solid.some(([, evidence]) => has(evidence, 'declared', 'called'));
  const usual = [...kinds]
    .filter(([, evidence]) => !isStated || has(evidence, 'declared', 'called', 'checked'))
    .map(([kind]) => kind);
  return solid.length > 0 ? usual : [...usual, ...PLAIN];
}

export function takesAnyData(domain: Domain): boolean {
  const called = [...domain.kinds].filter(
    ([kind, evidence]) => !NULLISH.includes(kind) && has(evidence, 'called', 'checked'),
  );
  return domain.open === 'declared' || called.length >= POLYMORPHIC_KINDS;
}

/** Whether a declaration names every value of this kind that is allowed. */
export const isEnumerated = (domain: Domain, kind: Kind): boolean =>
  (kind === 'string' || kind === 'number') &&
  !!domain.kinds.get(kind)?.has('declared') &&
  !domain.unrestricted.has(kind);

const UNKNOWN = emptyDomain();

const isDictionary = (domain?: Domain): boolean =>
  !!domain && domain.fields.size === 0 && !!domain.kinds.get('record')?.has('called');

/** Testing a value for truth, or looking a key up in it, works on any data. */
const USES_OF_ANY_DATA: Kind[] = ['boolean', 'undefined', 'null', 'list', 'record'];

const isDescribed = (domain?: Domain): boolean =>
  [...(domain?.kinds ?? [])].some(
    ([kind, evidence]) => has(evidence, 'declared') || (has(evidence, 'used') && !USES_OF_ANY_DATA.includes(kind)),
  );

/** Tests pass dictionaries in dictionaries, and nothing says what those hold: the code walks whatever data it gets. */
const isDataTree = (domain: Domain): boolean =>
  isDictionary(domain) && isDictionary(domain.item) && !isDescribed(domain.item) && !isDescribed(domain.item?.item);

export function itemDomain(domain: Domain, index = 0): Domain {
  if (takesAnyData(domain) || isDataTree(domain)) return ANY_DATA;
  return domain.tuple?.[index] ?? domain.item ?? UNKNOWN;
}

export interface Fitting {
  fieldDomain(owner: Domain, name: string): Domain;
  /** For an input on which the incumbent crashes: then only a declaration or a test shows that it was meant. */
  isStrict: boolean;
}

/** Whether the value is of a type that the incumbent declares, checks for or is called with. */
export function fits(value: Value, domain: Domain, fitting: Fitting): boolean {
  const kind = kindOf(value);
  // Only results of a class that the place takes are passed on.
  if (kind === 'result') return true;
  const evidence = domain.kinds.get(kind) ?? new Set();
  // A stand-in for a callback may give back a type that the real one never would.
  if (fitting.isStrict && kind === 'function') return false;
  if (fitting.isStrict && !has(evidence, 'declared', 'called') && domain.open !== 'declared') return false;
  if (isTagged(value) && value.variant === HEIR && !variantsOf(domain, kind).includes(HEIR)) return false;
  if (!usualKinds(domain).includes(kind)) return !!domain.open || takesAnyData(domain);
  if (kind === 'number' && takesOnlyIntegers(domain) && !Number.isSafeInteger(value)) return !!domain.open;
  if (!isTagged(value) || kind === 'number')
    return !isEnumerated(domain, kind) || !!domain.open || domain.samples.includes(value);
  if (kind === 'bytes' || kind === 'error') return true;

  const { items = [], fields = [] } = value;
  // Code that calls `then` means a promise, and a stand-in with that method is none.
  if (fields.some(([name, field]) => name === 'then' && kindOf(field) === 'function')) return false;
  if (kind === 'list' && domain.tuple && !domain.item && items.length !== domain.tuple.length) return false;
  const required = [
    ...domain.required,
    ...((fitting.isStrict && domain.alwaysPassed?.filter((name) => domain.fields.has(name))) || []),
  ];
  if (kind === 'record' && required.some((name) => !fields.some(([field]) => field === name))) return false;
  return (
    (kind !== 'map' || pairsOf(value).every(([key]) => fits(key, domain.key ?? UNKNOWN, fitting))) &&
    membersOf(value).every((item, index) => fits(item, itemDomain(domain, index), fitting)) &&
    fields.every(([name, field]) => fits(field, fitting.fieldDomain(domain, name), fitting))
  );
}

/** Whether the code tests for NaN in this place, or its tests pass one. */
export function expectsNaN({ samples, item, fields }: Domain): boolean {
  return (
    samples.some((sample) => Number.isNaN(toNumber(sample))) ||
    [...(item ? [item] : []), ...fields.values()].some(expectsNaN)
  );
}
