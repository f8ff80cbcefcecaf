import { asList, asObject, below, type Documents, isObject, type Node } from './documents.ts';
import type { SchemaComparer, Tell } from './schemas.ts';
import { type Breach, openApiBreaches, openApiVersionOf, schemaBreaches } from './validity.ts';

export interface Operation {
  /** Such as `GET /pets`. */
  name: string;
  pointer: string;
  node: Node;
  /** Its own and its path's, by names such as `query parameter "limit"`. */
  parameters: Map<string, Node>;
}

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];
const MAX_CALLBACK_DEPTH = 2;

export function operationsOf({ root, resolve }: Documents): Map<string, Operation> {
  const operations = new Map<string, Operation>();
  function gather(paths: unknown, pointer: string, suffix: string, depth: number): void {
    for (const [path, written] of Object.entries(resolve(paths))) {
      const item = resolve(written);
      for (const method of path.startsWith('x-') ? [] : METHODS.filter((each) => item[each])) {
        const node = resolve(item[method]);
        const name = `${method.toUpperCase()} ${path}${suffix}`;
        const at = `${below(pointer, path)}/${method}`;
        const listed = [...asList(item.parameters), ...asList(node.parameters)].map(resolve);
        const nameOf = (each: Node) => (each.in === 'header' ? String(each.name).toLowerCase() : each.name);
        const parameters = new Map(
          listed.map((each) => [each.in ? `${each.in} parameter "${nameOf(each)}"` : `parameter ${each.$ref}`, each]),
        );
        operations.set(name, { name, pointer: at, node, parameters });
        for (const callback of depth < MAX_CALLBACK_DEPTH ? Object.values(asObject(node.callbacks)) : [])
          gather(callback, at, ` (a callback of ${name})`, depth + 1);
      }
    }
  }
  gather(root.paths, '/paths', '', 0);
  gather(root.webhooks, '/webhooks', ' (a webhook)', 0);
  return operations;
}

/** The schemas of OpenAPI 3.1, which its own JSON Schema leaves unchecked. */
function embeddedSchemas(value: unknown, pointer = ''): [Node, string][] {
  if (typeof value !== 'object' || value === null || /\/(examples?|x-[^/]*)$/.test(pointer)) return [];
  if (isObject(value) && /^\/components\/schemas\/[^/]+$|\/schema$/.test(pointer)) return [[value, pointer]];
  return Object.entries(value).flatMap(([key, item]) => embeddedSchemas(item, below(pointer, key)));
}

export function openApiFaults(documents: Documents): Breach[] {
  const { root } = documents;
  const schemas = openApiVersionOf(root) >= '3.1' ? embeddedSchemas(root) : [];
  const ids = new Set<unknown>();
  const beyondShape = [...operationsOf(documents).values()].flatMap(({ name, pointer, node, parameters }) => {
    const isRepeated = node.operationId !== undefined && ids.has(node.operationId);
    ids.add(node.operationId);
    const inPath = name.includes(' (') ? [] : Array.from(name.matchAll(/\{([^{}]+)\}/g), ([, each]) => each);
    const undeclared = inPath.filter((each) => !parameters.has(`path parameter "${each}"`));
    return [
      ...(isRepeated ? [{ pointer, what: `repeats the operationId "${node.operationId}"` }] : []),
      ...undeclared.map((each) => ({ pointer, what: `does not declare its path parameter "${each}"` })),
    ];
  });
  return [
    ...openApiBreaches(root),
    ...schemas.flatMap(([schema, at]) => schemaBreaches(schema, '2020-12', at)),
    ...beyondShape,
  ];
}

/** What an agent that calls the API would have to guess. */
export function openApiGaps(documents: Documents): Breach[] {
  return [...operationsOf(documents).values()].flatMap(({ name, pointer, node, parameters }) =>
    [
      ...(node.summary || node.description ? [] : [`${name} has no summary or description`]),
      ...(node.operationId ? [] : [`${name} has no operationId`]),
      ...[...parameters].flatMap(([each, { description }]) =>
        description ? [] : `The ${each} of ${name} has no description`,
      ),
    ].map((what) => ({ pointer, what })),
  );
}

/** Where callers are sent, with their credentials. */
export function addressesOf(documents: Documents): string[] {
  const addresses = JSON.stringify(documents.root).match(/\bhttps?:\/\/[^\s"'\\<>()/]+/g) ?? [];
  return [...addresses, ...(typeof documents.root.host === 'string' ? [`//${documents.root.host}`] : [])];
}

export function compareOperations(before: Documents, after: Documents, compare: SchemaComparer, tell: Tell): void {
  function eachKept(was: unknown, now: unknown, nameOf: (key: string) => string, onPair?: typeof compareBodies): void {
    const current = new Map(Object.entries(asObject(now)).map(([key, value]) => [key.toLowerCase(), value]));
    for (const [key, value] of Object.entries(asObject(was)).filter(([each]) => !each.startsWith('x-'))) {
      if (!current.has(key.toLowerCase())) tell.gone(`The ${nameOf(key)}`);
      else onPair?.(before.resolve(value), after.resolve(current.get(key.toLowerCase())), `the ${nameOf(key)}`);
    }
  }

  /** Parameters, request bodies, responses and headers all hold schemas in the same ways. */
  function compareBodies(was: Node, now: Node, owner: string, isSent = false): void {
    compare(was.schema ?? (was.type && was), now.schema ?? (now.type && now), owner, isSent);
    eachKept(
      was.content,
      now.content,
      (type) => `${type} content of ${owner}`,
      (a, b) => compare(a.schema, b.schema, owner, isSent),
    );
    eachKept(was.headers, now.headers, (name) => `header ${name} of ${owner}`, compareBodies);
    eachKept(was.links, now.links, (name) => `link ${name} of ${owner}`);
  }

  function compareOperation({ name, node, parameters }: Operation, now: Operation): void {
    if (node.operationId && node.operationId !== now.node.operationId)
      tell.gone(`The operationId "${node.operationId}" of ${name}`);
    for (const [each, parameter] of parameters) {
      const twin = now.parameters.get(each);
      if (twin) compareBodies(parameter, twin, `the ${each} of ${name}`, true);
      else tell.gone(`The ${each} of ${name}`);
    }
    for (const [each, { required, in: place }] of now.parameters) {
      if (required && place !== 'path' && !parameters.get(each)?.required)
        tell.altered(`The ${each} of ${name} is newly required`);
    }
    if (after.resolve(now.node.requestBody).required && !before.resolve(node.requestBody).required)
      tell.altered(`The request body of ${name} is newly required`);
    if (node.requestBody && !now.node.requestBody) tell.gone(`The request body of ${name}`);
    else
      compareBodies(
        before.resolve(node.requestBody),
        after.resolve(now.node.requestBody),
        `the request of ${name}`,
        true,
      );
    eachKept(node.responses, now.node.responses, (status) => `${status} response of ${name}`, compareBodies);

    const schemes = (operation: Node, { root }: Documents) =>
      asList(operation.security ?? root.security).flatMap((each) => Object.keys(asObject(each)));
    const lost = schemes(node, before).filter((each) => !schemes(now.node, after).includes(each));
    if (schemes(node, before).length === 0 && schemes(now.node, after).length > 0)
      tell.altered(`${name} newly asks for the security scheme ${schemes(now.node, after).join(', ')}`);
    if (lost.length > 0) tell.altered(`${name} no longer names the security scheme ${lost.join(', ')}`);
  }

  const operations = operationsOf(after);
  for (const operation of operationsOf(before).values()) {
    const twin = operations.get(operation.name);
    if (twin) compareOperation(operation, twin);
    else tell.gone(`The operation ${operation.name}`);
  }
  const servers = ({ root }: Documents) => asList(root.servers).map((each) => asObject(each).url);
  for (const url of servers(before))
    if (!servers(after).includes(url)) tell.altered(`The server ${url} is no longer listed`);
  const documentation = ({ root }: Documents) => asObject(root.externalDocs).url;
  if (documentation(before) && !documentation(after)) tell.gone(`The link to ${documentation(before)}`);
}
