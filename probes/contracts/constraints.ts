import type { Node } from './documents.ts';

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
export function constraintChanges(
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
