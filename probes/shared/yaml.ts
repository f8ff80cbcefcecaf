import { type Document, isAlias, isCollection, isMap, isNode, isPair, isScalar, parseAllDocuments } from 'yaml';
import { MAX_NESTING, positionAt, TOO_DEEP, Unreadable } from './answers.ts';

const MAX_VALUES_FROM_ALIASES = 1_000_000;

/** Every document of a stream. Custom tags are left unresolved. */
export function parseYaml(text: string): Document[] {
  // The library's own search for repeated keys is quadratic.
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, merge: true, logLevel: 'error' });
  for (const document of documents) {
    const error = document.errors.find(({ code }) => code !== 'TAG_RESOLVE_FAILED');
    if (error) {
      const isDeep = error.code === 'RESOURCE_EXHAUSTION';
      throw new Unreadable(isDeep ? TOO_DEEP : error.message, { position: positionAt(text, error.pos[0]) });
    }
    examine(document, text);
  }
  return documents;
}

function examine(document: Document, text: string): void {
  /** The number of values under each anchor; endless while it is still open. */
  const sizes = new Map<string, number>();
  let repeated = 0;

  function refuse(message: string, node: unknown): never {
    throw new Unreadable(message, { position: positionAt(text, (isNode(node) && node.range?.[0]) || 0) });
  }

  function refuseRepeatedKeys(keys: unknown[]): void {
    const seen = new Set<unknown>();
    for (const key of keys.filter(isScalar)) {
      if (seen.has(key.value) && key.source !== '<<') refuse(`The key "${key.source}" is there twice`, key);
      seen.add(key.value);
    }
  }

  function sizeOf(node: unknown, depth: number): number {
    if (isPair(node)) return sizeOf(node.key, depth) + sizeOf(node.value, depth);
    if (isAlias(node)) {
      const size = sizes.get(node.source) ?? refuse(`The alias *${node.source} has no anchor before it`, node);
      repeated += size;
      if (repeated <= MAX_VALUES_FROM_ALIASES) return size;
      refuse('It is an alias bomb: its aliases pass the limit of 1,000,000 values', node);
    }
    if (!isScalar(node) && !isCollection(node)) return 0;
    if (isCollection(node) && depth >= MAX_NESTING) refuse(TOO_DEEP, node);
    if (isMap(node)) refuseRepeatedKeys(node.items.map(({ key }) => key));
    if (node.anchor) sizes.set(node.anchor, Number.POSITIVE_INFINITY);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const size = items.reduce<number>((sum, item) => sum + sizeOf(item, depth + 1), 1);
    if (node.anchor) sizes.set(node.anchor, size);
    return size;
  }

  sizeOf(document.contents, 0);
}
