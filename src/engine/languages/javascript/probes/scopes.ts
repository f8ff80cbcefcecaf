import { analyze, type Variable } from '@typescript-eslint/scope-manager';
import type { Node, Program } from 'oxc-parser';
import { type AnyFunction, carrierOf, closest, isFunction, unwrap } from './tree.ts';

export interface Binding {
  /** The identifiers that declare or assign it. */
  writes: Node[];
  reads: Node[];
  /** Declared without being made, as by `declare`, so that the name still means the global. */
  ambient: boolean;
}

export type Scopes = ReturnType<typeof analyseScopes>;

const WRAPPER_NAMES = new Set(['require', 'module', 'exports']);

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

function isAmbient(identifier: Node, { name, scope }: Variable): boolean {
  const isErased = (node: Node) =>
    ('declare' in node && node.declare === true) ||
    ('importKind' in node && node.importKind === 'type') ||
    node.type === 'TSDeclareFunction';
  // In CommonJS a top-level `var require` is still the wrapper's parameter.
  const isWrapperName = scope.type === 'module' && WRAPPER_NAMES.has(name);
  return (isWrapperName && identifier.parent?.type === 'VariableDeclarator') || !!closest(identifier, isErased);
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

/** `nodes` are those of `program` that lie outside types. */
export function analyseScopes(program: Program, nodes: Node[]) {
  // As a module, since the names at the top of a script would count as globals.
  const manager = analyze(program as never, { sourceType: 'module', lib: [], jsxPragma: null });
  const bindings = new Map<Node, Binding>();
  const roles = new Map<Node, 'read' | 'write'>();

  for (const variable of manager.scopes.flatMap(({ variables }) => variables)) {
    const declarations = variable.defs.flatMap(({ name, isVariableDefinition }) =>
      isVariableDefinition ? (name as unknown as Node) : [],
    );
    const [first] = declarations;
    // A class is declared twice, in its own scope too. A node inside a type has no parent.
    if (!first?.parent || bindings.has(first)) continue;
    const ambient = declarations.every((node) => isAmbient(node, variable));
    const binding = { writes: declarations.filter((node) => ambient || !isBareDeclaration(node)), reads: [], ambient };
    for (const node of declarations) bindings.set(node, binding);
  }

  const references = new Map<unknown, Variable | null>(
    manager.scopes.flatMap((scope) =>
      scope.references.map(({ identifier, resolved }) => [identifier, resolved] as const),
    ),
  );
  for (const node of nodes) {
    if (node.type !== 'Identifier' || bindings.has(node) || !references.has(node)) continue;
    const declaration = references.get(node)?.defs.find(({ isVariableDefinition }) => isVariableDefinition)?.name;
    const binding = bindings.get(declaration as unknown as Node);
    const role = isAssigned(node) ? 'write' : 'read';
    roles.set(node, role);
    if (binding) bindings.set(node, binding);
    binding?.[role === 'write' ? 'writes' : 'reads'].push(node);
  }

  /** The expression or declaration behind a name that is given a value exactly once; else the node itself. */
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

  /** What the calls in this file pass for a parameter. */
  function argumentsFor(parameter: Node): Node[] {
    const owner = parameter.parent;
    if (!isFunction(owner)) return [];
    const index = (owner.params as Node[]).indexOf(parameter);
    return (calls.get(owner) ?? []).flatMap((passed) => passed[index] ?? []);
  }

  return {
    /** Undefined for a global. */
    bindingOf: (identifier: Node) => bindings.get(identifier),
    roleOf: (node: Node) => roles.get(node),
    /** The names that the patterns of a `const`, `let` or `var` bind. */
    namesIn: (declaration: Node) =>
      manager
        .getDeclaredVariables(declaration as never)
        .flatMap(({ identifiers }) => identifiers as unknown as Node[])
        .filter(({ start }) => declaration.start <= start && start < declaration.end),
    definitionOf,
    argumentsFor,
  };
}
