import { asList, asObject, below, type Documents, type Node } from './documents.ts';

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
