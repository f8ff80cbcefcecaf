import { asList, asObject, below, type Documents, isObject, type Node } from './documents.ts';

/** Keywords that bound a value, each with the value that bounds nothing. */
const BOUNDS: Record<string, unknown> = {
  minimum: undefined,
  maximum: undefined,
  exclusiveMinimum: false,
  exclusiveMaximum: false,
  multipleOf: undefined,
  minLength: 0,
  maxLength: undefined,
  pattern: undefined,
  minItems: 0,
  maxItems: undefined,
  uniqueItems: false,
  minProperties: 0,
  maxProperties: undefined,
  readOnly: false,
  writeOnly: false,
};

/** Keywords that only describe, so that adding one demands nothing. */
const DESCRIPTIONS = ['default', 'format'];

function stated(nodes: ReadonlySet<Node>, keyword: string): string {
  const values = [...nodes]
    .map((node) => node[keyword])
    .filter((value) => value !== undefined && value !== BOUNDS[keyword]);
  return [...new Set(values.map((value) => JSON.stringify(value)))].sort().join(' or ');
}

const isClosed = (nodes: ReadonlySet<Node>): boolean =>
  [...nodes].some((node) => node.additionalProperties === false || node.unevaluatedProperties === false);

/** Sentences on what `place` now allows or means. A new bound counts only where callers write the value. */
function constraintChanges(
  before: ReadonlySet<Node>,
  after: ReadonlySet<Node>,
  place: string,
  isSent: boolean,
): string[] {
  const changes = [...Object.keys(BOUNDS), ...DESCRIPTIONS].flatMap((keyword) => {
    const [was, now] = [stated(before, keyword), stated(after, keyword)];
    if (was === now) return [];
    if (was) return `The ${keyword} of ${place} was ${was} and is ${now ? `now ${now}` : 'gone'}`;
    return isSent && keyword in BOUNDS ? `The ${keyword} of ${place} is newly set to ${now}` : [];
  });
  const isNewlyClosed = isSent && isClosed(after) && !isClosed(before);
  return isNewlyClosed ? [...changes, `Further fields of ${place} are newly refused`] : changes;
}

/** What a comparison tells. Each `what` names a part of the contract. */
export interface Tell {
  gone(what: string): void;
  altered(sentence: string): void;
}

const MAX_COMPARISONS = 200_000;

function partsOf(node: Node): [step: string, schema: unknown][] {
  const listed = (value: unknown) => (Array.isArray(value) ? value : [value]);
  return [
    ...Object.entries(asObject(node.properties)).map(([name, each]): [string, unknown] => [`.${name}`, each]),
    ...Object.entries(asObject(node.patternProperties)).map(([name, each]): [string, unknown] => [`./${name}/`, each]),
    ...[node.items, node.prefixItems, node.contains]
      .flatMap(listed)
      .filter(isObject)
      .map((each): [string, unknown] => ['[]', each]),
    ...[node.additionalProperties].filter(isObject).map((each): [string, unknown] => ['{}', each]),
  ].filter(([, schema]) => schema !== false) as [string, unknown][];
}

/** All that some schemas say about one value, whichever reference or alternative says it. */
function viewOf(schemas: readonly unknown[], documents: Documents) {
  const view = {
    nodes: new Set<Node>(),
    /** Nested schemas, by the step that leads to them, such as `.name` or `[]`. */
    parts: new Map<string, unknown[]>(),
    values: new Set<string>(),
    types: new Set<unknown>(),
    required: new Set<unknown>(),
    remote: new Set<string>(),
  };
  const add = (node: unknown, isCertain: boolean) => {
    if (!isObject(node) || view.nodes.has(node)) return;
    view.nodes.add(node);
    for (const [step, part] of partsOf(node)) view.parts.set(step, [...(view.parts.get(step) ?? []), part]);
    for (const value of 'const' in node ? [node.const] : asList(node.enum)) view.values.add(JSON.stringify(value));
    for (const type of [node.type].flat()) if (type) view.types.add(type);
    if (node.nullable === true) view.types.add('null');
    for (const name of isCertain ? asList(node.required) : []) view.required.add(name);
    if (typeof node.$ref === 'string' && /^https?:/.test(node.$ref) && !documents.targetOf(node))
      view.remote.add(node.$ref);
    for (const each of [documents.targetOf(node), ...asList(node.allOf)]) add(each, isCertain);
    const dependent = [node.dependentSchemas, node.dependencies].flatMap((each) => Object.values(asObject(each)));
    for (const each of [...asList(node.oneOf), ...asList(node.anyOf), node.then, node.else, ...dependent])
      add(each, false);
  };
  for (const schema of schemas) add(schema, schemas.length === 1);
  return view;
}

/** Compares schemas of two documents. A pair that several places share is compared once, which also ends cycles. */
export function schemaComparer(before: Documents, after: Documents, tell: Tell) {
  const ids = new Map<Node, number>();
  const idOf = (node: Node) => ids.get(node) ?? ids.set(node, ids.size).size - 1;
  const keyOf = ({ nodes }: { nodes: Set<Node> }) =>
    [...nodes]
      .filter((node) => Object.keys(node).join() !== '$ref')
      .map(idOf)
      .join();
  const compared = new Set<string>();
  const lost = new Set<unknown>();

  /** `isSent` says that callers write the value, so that a new demand on it may break them. */
  return function compare(older: unknown, newer: unknown, owner: string, isSent = false): void {
    const queue = [{ was: [older], now: [newer], at: '' }];
    for (const { was, now, at } of queue) {
      const [old, current] = [viewOf(was, before), viewOf(now, after)];
      const key = `${keyOf(old)}/${keyOf(current)}/${[...old.remote]}/${isSent}`;
      if (compared.has(key)) continue;
      if (compared.add(key).size > MAX_COMPARISONS) {
        tell.altered(`The schemas of ${owner} are too tangled to compare`);
        return;
      }
      const field = (step = '') => `field "${`${at}${step}`.replace(/^\./, '')}" of ${owner}`;
      const place = at ? `the ${field()}` : owner;

      for (const value of old.values) if (!current.values.has(value)) tell.gone(`The enum value ${value} of ${place}`);
      for (const ref of old.remote) if (!current.remote.has(ref)) tell.gone(`The reference from ${place} to ${ref}`);
      const lostTypes = [...old.types].filter(
        (type) => !current.types.has(type) && !(type === 'integer' && current.types.has('number')),
      );
      if (lostTypes.length > 0) tell.altered(`The type of ${place} is no longer ${lostTypes.join(' or ')}`);
      for (const name of isSent && old.nodes.size > 0 ? current.required : []) {
        if (!old.required.has(name)) tell.altered(`The ${field(`.${name}`)} is newly required`);
      }
      for (const name of isSent ? [] : old.required) {
        if (!current.required.has(name) && current.parts.has(`.${name}`))
          tell.altered(`The ${field(`.${name}`)} is no longer always there`);
      }
      if (isSent && old.nodes.size > 0 && old.values.size === 0 && current.values.size > 0)
        tell.altered(`The values of ${place} are newly limited to ${[...current.values].slice(0, 5).join(', ')}`);
      if (old.nodes.size > 0) constraintChanges(old.nodes, current.nodes, place, isSent).forEach(tell.altered);
      for (const [step, parts] of old.parts) {
        const twins = current.parts.get(step);
        if (twins || !step.startsWith('.')) queue.push({ was: parts, now: twins ?? [], at: at + step });
        else if (!lost.has(parts[0])) tell.gone(`The ${field(step)}`);
        if (!twins && isObject(parts[0])) lost.add(parts[0]);
      }
    }
  };
}

export type SchemaComparer = ReturnType<typeof schemaComparer>;

/** Schemas that nothing in the file refers to are there for others, who know them by name. */
export function compareNamedSchemas(before: Documents, after: Documents, compare: SchemaComparer, tell: Tell): void {
  const named = ({ root }: Documents) => ({
    ...asObject(root.definitions),
    ...asObject(root.$defs),
    ...asObject(asObject(root.components).schemas),
  });
  const now = named(after);
  for (const [name, schema] of Object.entries(named(before))) {
    if (Object.hasOwn(now, name)) compare(schema, now[name], `the schema ${name}`);
    else if (!before.isReferenced(schema)) tell.gone(`The schema ${name}`);
  }
}

/** The fields of a document's own schemas that say nothing of their meaning, as JSON pointers. */
export function undescribedFields(value: unknown, pointer = ''): string[] {
  if (typeof value !== 'object' || value === null || /\/(examples?|default|if|not|x-[^/]*)$/.test(pointer)) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    const at = below(pointer, key);
    const isBare =
      /(?<!\/properties)\/properties$/.test(pointer) &&
      isObject(item) &&
      !item.$ref &&
      !item.description &&
      !item.title;
    return [...(isBare ? [at] : []), ...undescribedFields(item, at)];
  });
}
