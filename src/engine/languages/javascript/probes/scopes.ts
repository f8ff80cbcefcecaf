import type { Node } from 'oxc-parser';
import { type AnyFunction, carrierOf, closest, isFunction, unwrap } from './tree.ts';

export interface Binding {
  /** The identifiers that declare or assign it. */
  writes: Node[];
  reads: Node[];
  /** Declared without being made, as by `declare`, so that the name still means the global. */
  ambient: boolean;
}

export interface Scopes {
  /** Undefined for a global. */
  bindingOf(identifier: Node): Binding | undefined;
  roleOf(node: Node): 'read' | 'write' | undefined;
  /** The expression or declaration behind a name that is given a value exactly once; else the node itself. */
  definitionOf(node: Node): Node;
  /** What the calls in this file pass for a parameter. */
  argumentsFor(parameter: Node): Node[];
}

const BLOCKS = /^(Program|BlockStatement|StaticBlock|TSModuleBlock|SwitchStatement|For(In|Of)?Statement)$/;
const WRAPPER_NAMES = new Set(['require', 'module', 'exports']);

const isBlock = (node: Node) => BLOCKS.test(node.type);
const holdsVars = (node: Node) =>
  isBlock(node) && (/^(Program|Static|TSModule)/.test(node.type) || isFunction(node.parent));

/** The whole pattern that a name is a target in: the name itself where it stands alone. */
export function patternAround(node: Node): Node {
  const { parent } = node;
  if (parent?.type === 'Property') {
    return parent.value === node && parent.parent?.type === 'ObjectPattern' ? patternAround(parent.parent) : node;
  }
  if (parent?.type === 'AssignmentPattern') return parent.left === node ? patternAround(parent) : node;
  return parent && /^(ArrayPattern|ObjectPattern|RestElement|TSParameterProperty)$/.test(parent.type)
    ? patternAround(parent)
    : node;
}

export function isAssigned(node: Node): boolean {
  const target = patternAround(carrierOf(node));
  const { parent } = target;
  if (parent?.type === 'UnaryExpression') return parent.operator === 'delete';
  if (parent && /^(AssignmentExpression|ForInStatement|ForOfStatement)$/.test(parent.type)) {
    return 'left' in parent && parent.left === target;
  }
  return parent?.type === 'UpdateExpression';
}

function scopeDeclaredIn(identifier: Node): Node | undefined {
  const target = patternAround(identifier);
  const { parent } = target;
  if (!parent) return undefined;
  if (isFunction(parent) && (parent.params as Node[]).includes(target)) return parent;
  if (parent.type === 'CatchClause') return parent;
  if (parent.type.startsWith('Import') && 'local' in parent) {
    return parent.local === target ? closest(parent, isBlock) : undefined;
  }
  if (!('id' in parent) || parent.id !== target || parent.type === 'TSEnumMember') return undefined;
  if (parent.type.endsWith('Expression')) return parent;
  const isVar = parent.parent?.type === 'VariableDeclaration' && parent.parent.kind === 'var';
  return closest(parent, isVar ? holdsVars : isBlock);
}

function isAmbient(identifier: Node, name: string, scope: Node): boolean {
  const isErased = (node: Node) =>
    ('declare' in node && node.declare === true) ||
    ('importKind' in node && node.importKind === 'type') ||
    node.type === 'TSDeclareFunction';
  // In CommonJS a top-level `var require` is still the wrapper's parameter.
  const isWrapperName = scope.type === 'Program' && WRAPPER_NAMES.has(name);
  return (isWrapperName && identifier.parent?.type === 'VariableDeclarator') || !!closest(identifier, isErased);
}

function isReference(node: Node): boolean {
  const { parent } = node;
  if (!parent || /^(Import\w*Specifier|ImportAttribute|MetaProperty|ExportAllDeclaration)$/.test(parent.type))
    return false;
  if (parent.type === 'ExportSpecifier') {
    return parent.local === node && parent.parent?.type === 'ExportNamedDeclaration' && !parent.parent.source;
  }
  if (parent.type === 'MemberExpression') return parent.computed || parent.object === node;
  if (parent.type === 'TSQualifiedName') return parent.left === node;
  if ('key' in parent && parent.key === node) return 'computed' in parent && parent.computed;
  return !('label' in parent && parent.label === node) && !('id' in parent && parent.id === node);
}

/** The value that one write gives to a name, where it is written out. */
export function valueWritten(write: Node): Node | undefined {
  const { parent } = write;
  if (parent?.type === 'VariableDeclarator') return parent.init ?? undefined;
  if (parent?.type === 'AssignmentExpression') return parent.operator === '=' ? parent.right : undefined;
  return parent && 'id' in parent && parent.id === write ? parent : undefined;
}

const isBareDeclaration = ({ parent }: Node) =>
  parent?.type === 'VariableDeclarator' && !parent.init && !/^For(In|Of)/.test(parent.parent?.parent?.type ?? '');

export function analyseScopes(nodes: Node[]): Scopes {
  const declared = new Map<Node, Map<string, Binding>>();
  const bindings = new Map<Node, Binding>();
  const roles = new Map<Node, 'read' | 'write'>();
  const identifiers = nodes.filter((node) => node.type === 'Identifier');

  for (const node of identifiers) {
    const isType = /^TS(Interface|TypeAlias)/.test(node.parent?.type ?? '');
    const scope = isType ? undefined : scopeDeclaredIn(node);
    if (!scope) continue;
    const names = declared.get(scope) ?? new Map<string, Binding>();
    const binding = names.get(node.name) ?? { writes: [], reads: [], ambient: true };
    binding.ambient &&= isAmbient(node, node.name, scope);
    if (!isBareDeclaration(node) || binding.ambient) binding.writes.push(node);
    declared.set(scope, names.set(node.name, binding));
    bindings.set(node, binding);
  }

  for (const node of identifiers) {
    if (bindings.has(node) || !isReference(node)) continue;
    let binding: Binding | undefined;
    for (let inner: Node = node; inner.parent && !binding; inner = inner.parent) {
      const isOutside = inner.parent.type === 'SwitchStatement' && inner.parent.discriminant === inner;
      if (!isOutside) binding = declared.get(inner.parent)?.get(node.name);
    }
    const role = isAssigned(node) ? 'write' : 'read';
    roles.set(node, role);
    if (binding) bindings.set(node, binding);
    binding?.[role === 'write' ? 'writes' : 'reads'].push(node);
  }

  function definitionOf(start: Node): Node {
    let node = unwrap(start);
    for (let steps = 0; steps < 20; steps++) {
      const [write, other] = bindings.get(node)?.writes ?? [];
      const value = write && !other && valueWritten(write);
      if (!value) break;
      node = unwrap(value);
    }
    return node;
  }

  const calls = new Map<AnyFunction, Node[][]>();
  for (const node of nodes) {
    if (node.type !== 'CallExpression') continue;
    const callee = definitionOf(node.callee);
    if (isFunction(callee)) calls.set(callee, [...(calls.get(callee) ?? []).slice(-49), node.arguments]);
  }

  function argumentsFor(parameter: Node): Node[] {
    const owner = parameter.parent;
    if (!isFunction(owner)) return [];
    const index = (owner.params as Node[]).indexOf(parameter);
    return (calls.get(owner) ?? []).flatMap((passed) => passed[index] ?? []);
  }

  return { bindingOf: (node) => bindings.get(node), roleOf: (node) => roles.get(node), definitionOf, argumentsFor };
}
