import type {
  ArrowFunctionExpression,
  Function as FunctionNode,
  Node,
  Program,
  TSType,
  TSTypeAnnotation,
} from 'oxc-parser';

export type AnyFunction = FunctionNode | ArrowFunctionExpression;

const TYPE_KEYS = ['typeAnnotation', 'returnType', 'typeParameters', 'typeArguments', 'superTypeArguments'];
const SKIPPED_KEYS = new Set(['parent', 'implements', 'regex', 'range', ...TYPE_KEYS]);
const TYPE_NODES = new Set(['TSInterfaceDeclaration', 'TSTypeAliasDeclaration', 'TSIndexSignature']);

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && 'type' in value;

/** Every node outside type annotations, parents first and in source order, each with `parent` set. */
export function listNodes(program: Program): Node[] {
  const nodes: Node[] = [];
  const pending: Node[] = [program];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    if (TYPE_NODES.has(node.type)) continue;
    const children: Node[] = [];
    for (const key in node) {
      const value: unknown = node[key as keyof Node];
      if (typeof value !== 'object' || SKIPPED_KEYS.has(key)) continue;
      for (const child of Array.isArray(value) ? value : [value]) if (isNode(child)) children.push(child);
    }
    for (const child of children.reverse()) pending.push(Object.assign(child, { parent: node }));
  }
  return nodes;
}

export function isFunction(node: Node | null | undefined): node is AnyFunction {
  return !!node && 'params' in node && 'async' in node;
}

export function closest(node: Node, matches: (ancestor: Node) => boolean): Node | undefined {
  let ancestor = node.parent;
  while (ancestor && !matches(ancestor)) ancestor = ancestor.parent;
  return ancestor ?? undefined;
}

/** The function whose `this` and `arguments` a node sees. */
export function ownerOf(node: Node): Node | undefined {
  return closest(node, (each) => isFunction(each) && each.type !== 'ArrowFunctionExpression');
}

/** The expressions of which one is the value of `node`; undefined where it makes a value of its own. */
export function alternativesOf(node: Node): Node[] | undefined {
  switch (node.type) {
    case 'ChainExpression':
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSTypeAssertion':
    case 'TSNonNullExpression':
    case 'TSInstantiationExpression':
      return [node.expression];
    case 'AwaitExpression':
      return [node.argument];
    case 'SequenceExpression':
      return node.expressions.slice(-1);
    case 'ConditionalExpression':
      return [node.consequent, node.alternate];
    case 'LogicalExpression':
      return node.operator === '&&' ? [node.right] : [node.left, node.right];
    case 'AssignmentExpression':
      return node.operator === '=' ? [node.right] : undefined;
    default:
      return undefined;
  }
}

export function unwrap(node: Node): Node {
  const [only, other] = alternativesOf(node) ?? [];
  return only && !other ? unwrap(only) : node;
}

/** The outermost expression that only hands on the value of `node`. */
export function carrierOf(node: Node): Node {
  const { parent } = node;
  return parent && parent.type !== 'AssignmentExpression' && alternativesOf(parent)?.includes(node)
    ? carrierOf(parent)
    : node;
}

/** Whether the value is only asked whether it is there, or what it is. */
export function isTested(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'UnaryExpression') return parent.operator === 'typeof' || parent.operator === '!';
  if (parent?.type === 'BinaryExpression') return /^([!=]==?|in|instanceof)$/.test(parent.operator);
  if (parent?.type === 'LogicalExpression') return parent.operator === '&&' && parent.left === node;
  return !!parent && 'test' in parent && parent.test === node;
}

export const isCalled = (node?: Node): boolean =>
  node?.parent?.type === 'CallExpression' && node.parent.callee === node;

export const annotationOf = (node: Node): TSType | undefined =>
  (node as { typeAnnotation?: TSTypeAnnotation | null }).typeAnnotation?.typeAnnotation;

export function nameOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'Identifier' || node?.type === 'JSXIdentifier') return node.name;
  return node?.type === 'Literal' ? String(node.value) : undefined;
}

/** `a.b.c` for a chain of plain names. */
export function dottedName(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type !== 'MemberExpression' || node.computed) return undefined;
  const object = dottedName(node.object);
  return object && `${object}.${node.property.name}`;
}
