export interface Node {
  kind: string;
  text: string;
  start: number;
  end: number;
  line: number;
  parent?: Node;
  /** Without comments and punctuation. */
  children: Node[];
  /** With them. */
  parts: Node[];
  field(name: string): Node | undefined;
}

export const is = (node: Node | undefined, ...kinds: string[]): boolean => !!node && kinds.includes(node.kind);

export const isFunction = (node: Node | undefined): boolean =>
  is(node, 'function_definition', 'method_declaration', 'anonymous_function', 'arrow_function');

export const isClassLike = (node: Node | undefined): boolean =>
  is(node, 'class_declaration', 'interface_declaration', 'trait_declaration', 'enum_declaration');

export const isName = (node: Node | undefined): boolean => is(node, 'name', 'qualified_name', 'relative_name');

export const isLoop = (node: Node | undefined): boolean =>
  is(node, 'for_statement', 'foreach_statement', 'while_statement', 'do_statement');

export const isString = (node: Node | undefined): boolean => is(node, 'string', 'encapsed_string', 'heredoc', 'nowdoc');

export const childOf = (node: Node | undefined, ...kinds: string[]): Node | undefined =>
  node?.children.find((child) => is(child, ...kinds));

export function closest(node: Node, wanted: (ancestor: Node) => boolean): Node | undefined {
  let ancestor = node.parent;
  while (ancestor && !wanted(ancestor)) ancestor = ancestor.parent;
  return ancestor;
}

/** A node and all below it. */
export function subtree(node: Node, found: Node[] = []): Node[] {
  found.push(node);
  for (const child of node.children) subtree(child, found);
  return found;
}

export function unwrap(node: Node): Node {
  const [inner] = node.children;
  return inner && is(node, 'parenthesized_expression', 'error_suppression_expression') ? unwrap(inner) : node;
}

export const nameOf = (node: Node | undefined): string => node?.field('name')?.text ?? '';

export const operatorOf = (node: Node): string => node.field('operator')?.text.toLowerCase() ?? '';

export const isShortCircuit = (node: Node): boolean =>
  is(node, 'binary_expression') && /^(&&|\|\||\?\?|and|or)$/.test(operatorOf(node));

export const hasModifier = (node: Node, word: string): boolean =>
  node.children.some(({ kind, text }) => kind.endsWith('_modifier') && text.toLowerCase() === word);

export const parametersOf = (owner: Node | undefined): Node[] => owner?.field('parameters')?.children ?? [];

/** Without its `$`. */
export const parameterName = (parameter: Node): string => nameOf(parameter).replace(/^[&\s]*\$/, '');

export const isByReference = (parameter: Node): boolean => !!childOf(parameter, 'reference_modifier', 'by_ref');

/** The values that a call or a `new` passes. */
export const argumentsOf = (call: Node): Node[] =>
  childOf(call, 'arguments')?.children.flatMap((argument) => argument.children.at(-1) ?? []) ?? [];

export const membersOf = (owner: Node): Node[] => owner.field('body')?.children ?? [];

/** What a class extends, the traits that it uses, and what it implements. */
export function supertypesOf(owner: Node): Record<'parents' | 'traits' | 'interfaces', Node[]> {
  const namesIn = (clause: Node | undefined) => clause?.children.filter(isName) ?? [];
  return {
    parents: namesIn(childOf(owner, 'base_clause')),
    traits: membersOf(owner).flatMap((member) => (is(member, 'use_declaration') ? namesIn(member) : [])),
    interfaces: namesIn(childOf(owner, 'class_interface_clause')),
  };
}

export function docCommentOf(node: Node): string {
  const siblings = node.parent?.parts ?? [];
  const before = siblings[siblings.indexOf(node) - 1];
  return before?.text.startsWith('/**') ? before.text : '';
}

export const shortName = (name: string): string => name.slice(name.lastIndexOf('\\') + 1);
