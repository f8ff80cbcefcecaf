import { childOf, closest, is, isClassLike, isName, type Node, nameOf, shortName } from './tree.ts';

export type Names = ReturnType<typeof openNames>;

interface Namespace {
  start: number;
  name: string;
  /** By sort and alias in lower case, as in `function run`. */
  aliases: Map<string, string>;
}

const sortOf = (node: Node) => node.parts.find((part) => is(part, 'function', 'const'))?.kind;
const joined = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('\\').replace(/^\\/, '');

/** Names as PHP resolves them, without the leading backslash. `at` is where the name is written. */
export function openNames(nodes: readonly Node[]) {
  const global: Namespace = { start: 0, name: '', aliases: new Map() };
  const namespaces = [global];
  const namespaceAt = ({ start }: Node) => namespaces.findLast((each) => each.start <= start) ?? global;

  for (const node of nodes) {
    if (is(node, 'namespace_definition'))
      namespaces.push({ start: node.start, name: nameOf(node), aliases: new Map() });
    const declaration = is(node, 'namespace_use_clause') && closest(node, (up) => is(up, 'namespace_use_declaration'));
    if (!declaration) continue;
    const target = joined(childOf(declaration, 'namespace_name')?.text, node.children.find(isName)?.text);
    const sort = sortOf(node) ?? sortOf(declaration) ?? sortOf(declaration.children[0] ?? node) ?? 'class';
    const alias = node.field('alias')?.text ?? shortName(target);
    namespaceAt(node).aliases.set(`${sort} ${alias.toLowerCase()}`, target);
  }

  const ofDeclaration = (node: Node, name = nameOf(node)) => joined(namespaceAt(node).name, name);
  const functions = new Set(
    nodes.filter((node) => is(node, 'function_definition')).map((node) => ofDeclaration(node).toLowerCase()),
  );

  function ofClass(at: Node, written = at.text): string {
    if (written.startsWith('\\')) return written.slice(1);
    const owner = /^(self|static)$/i.test(written) && closest(at, isClassLike);
    if (owner) return ofDeclaration(owner);
    const { name, aliases } = namespaceAt(at);
    const [first = '', ...rest] = written.split('\\');
    if (first.toLowerCase() === 'namespace') return joined(name, ...rest);
    const alias = aliases.get(`class ${first.toLowerCase()}`);
    return alias ? joined(alias, ...rest) : joined(name, written);
  }

  /** In lower case. A bare name is the global function's, unless this file declares it. */
  function ofFunction(at: Node, written = at.text): string {
    if (written.includes('\\')) return ofClass(at, written).toLowerCase();
    const { name, aliases } = namespaceAt(at);
    const own = joined(name, written).toLowerCase();
    return (aliases.get(`function ${written.toLowerCase()}`) ?? (functions.has(own) ? own : written)).toLowerCase();
  }

  return { ofClass, ofFunction, ofDeclaration, declaresFunction: (name: string) => functions.has(name) };
}

/** The name of the function that a node calls; empty for any other node. */
export function calledBy(node: Node | undefined, names: Names): string {
  const callee = is(node, 'function_call_expression') ? node?.field('function') : undefined;
  return callee && isName(callee) ? names.ofFunction(callee) : '';
}
