import { hash } from 'node:crypto';

export const fingerprintOf = (tokens: readonly string[]): string =>
  hash('sha1', tokens.join('\0'), 'base64').slice(0, 12);

/** Tells apart the variables of one scope that are defined alike, by their order. */
export function openTwins(): (scope: unknown, definition: string) => string {
  const scopes = new Map<unknown, Map<string, number>>();
  return (scope, definition) => {
    const counts = scopes.get(scope) ?? new Map<string, number>();
    const earlier = counts.get(definition) ?? 0;
    scopes.set(scope, counts.set(definition, earlier + 1));
    return `${definition} ${earlier}`;
  };
}

/** For each branch, the nodes that lie in it and in no branch within it. In `nodes`, a parent comes before its children. */
export function ownNodes<Node extends { parent?: Node | null }>(
  nodes: readonly Node[],
  branches: readonly { roots: readonly Node[] }[],
): Node[][] {
  const owners = new Map<Node | null | undefined, number>(
    branches.flatMap(({ roots }, id) => roots.map((root) => [root, id] as const)),
  );
  const own: Node[][] = branches.map(() => []);
  for (const node of nodes) {
    const id = owners.get(node) ?? owners.get(node.parent) ?? 0;
    owners.set(node, id);
    own[id]?.push(node);
  }
  return own;
}
