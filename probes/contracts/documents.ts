import { posix } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import { evaluate } from '@humanwhocodes/momoa';
import { isNode } from 'yaml';
import type { ContractVersion } from '../../src/engine/formats/protocol.ts';
import { Unreadable } from '../shared/answers.ts';
import { parseJson } from '../shared/json.ts';
import { parseYaml } from '../shared/yaml.ts';

export type Node = Record<string, unknown>;

export const isObject = (value: unknown): value is Node =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const asObject = (value: unknown): Node => (isObject(value) ? value : {});
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const below = (pointer: string, key: string): string =>
  `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
export const stepsOf = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

export type Documents = ReturnType<typeof openDocuments>;

/** Under these, objects are data: a `$ref` there means nothing. Under the others, keys are names and no keywords. */
const DATA = /^(example|default|const|enum|value|x-.*)$/;
const NAMES = /^(properties|patternProperties|\$defs|definitions|schemas|responses|headers|parameters|examples)$/;

function valueIn(path: string, text: string): unknown {
  if (/\.jsonc?$/i.test(path)) return evaluate(parseJson(text, 'jsonc'));
  return parseYaml(text)[0]?.toJS({ maxAliasCount: -1 });
}

function* objectsIn(value: unknown, pointer = '', areNames = false): Generator<[Node, string]> {
  if (isObject(value) && !areNames) yield [value, pointer];
  if (typeof value !== 'object' || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    const isData = !areNames && (DATA.test(key) || (key === 'examples' && Array.isArray(item)));
    if (!isData) yield* objectsIn(item, below(pointer, key), !areNames && NAMES.test(key) && isObject(item));
  }
}

/** A document and the files of the repository that its references lead to. */
export function openDocuments({ path, text, files }: ContractVersion) {
  const roots = new Map<string, unknown>([[path, valueIn(path, text)]]);
  const targets = new Map<Node, unknown>();
  const wanted = new Set<string>();
  /** Each `$ref` of the document itself. */
  const references: { ref: string; pointer: string; status: 'found' | 'broken' | 'remote' }[] = [];

  function rootOf(file: string): unknown {
    const content = Object.hasOwn(files, file) ? files[file] : undefined;
    if (!roots.has(file) && content === undefined) wanted.add(file);
    try {
      if (!roots.has(file) && content) roots.set(file, valueIn(file, content));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
    }
    return roots.get(file);
  }

  function follow(ref: string, from: string, named: Map<unknown, Node>): unknown {
    const [address = '', fragment = ''] = ref.split('#');
    if (named.has(ref)) return named.get(ref);
    const isLocal = !/^([a-z][\w+.-]*:|\/\/)/i.test(address);
    const file = address ? posix.join(posix.dirname(from), decoded(address)) : from;
    const root = named.get(address) ?? (isLocal ? rootOf(file) : undefined);
    if (fragment && !fragment.startsWith('/')) return address ? root : undefined;
    const step = (value: unknown, key: string) =>
      value && Object.hasOwn(value, key) ? (value as Node)[key] : undefined;
    return stepsOf(decoded(fragment)).reduce(step, root);
  }

  // The map grows as references lead to more files.
  for (const [file, root] of roots) {
    const objects = [...objectsIn(root)];
    const named = new Map<unknown, Node>();
    for (const [node] of objects) {
      for (const id of [node.$id, node.id])
        if (typeof id === 'string' && id !== '#') named.set(id.replace(/#$/, ''), node);
      for (const anchor of [node.$anchor, node.$dynamicAnchor]) if (anchor) named.set(`#${anchor}`, node);
    }
    for (const [node, pointer] of objects) {
      const ref = node.$ref;
      if (typeof ref !== 'string') continue;
      const target = follow(ref, file, named);
      targets.set(node, target);
      const isRemote = /^[a-z][\w+.-]*:/i.test(ref) && !named.has(ref.split('#')[0]);
      const status = target !== undefined ? 'found' : isRemote ? 'remote' : 'broken';
      if (file === path) references.push({ ref, pointer, status });
    }
  }

  function resolve(value: unknown, hops = 0): Node {
    const node = asObject(value);
    return targets.get(node) === undefined || hops > 20 ? node : { ...resolve(targets.get(node), hops + 1), ...node };
  }

  const referenced = new Set(targets.values());
  return {
    root: asObject(roots.get(path)),
    /** Files that references name, and that the host has not yet sent. */
    wanted: [...wanted],
    references,
    /** What a node's `$ref` names. */
    targetOf: (node: Node) => targets.get(node),
    isReferenced: (value: unknown) => referenced.has(value),
    /** The node with what its references bring. */
    resolve: (value: unknown) => resolve(value),
  };
}

/** Finds the line of a JSON pointer, or of the nearest thing above it. JSON is YAML too. */
export function locatorFor(text: string): (pointer: string) => number | undefined {
  let document: ReturnType<typeof parseYaml>[number] | null | undefined;
  return (pointer) => {
    try {
      document ??= document === null ? null : parseYaml(text)[0];
    } catch {
      document = null;
    }
    for (const steps = stepsOf(pointer); document && steps.length > 0; steps.pop()) {
      const node = document.getIn(steps, true);
      if (isNode(node) && node.range) return text.slice(0, node.range[0]).split('\n').length;
    }
    return undefined;
  };
}
