import type { ParsedFile } from './parse.ts';
import { childOf, closest, is, isFunction, type Node, subtree } from './tree.ts';

/** One way in which a variable gets a value. */
export type Write =
  | { how: 'parameter' | 'assigned' | 'extended'; source: Node }
  /** From a member of `source`, by `foreach` or by destructuring. */
  | { how: 'taken'; source: Node };

export interface Variable {
  uses: Node[];
  writes: Write[];
}

export type Scopes = (variable: Node) => Variable;

/** The function that a variable belongs to. Arrow functions and `use` share the variables around them. */
function ownerOf(variable: Node, from = variable): Node | undefined {
  const owner = closest(from, isFunction);
  if (!owner) return undefined;
  const isListed = (list?: Node) => !!list && subtree(list).some(({ text }) => text === variable.text);
  const isShared = is(owner, 'arrow_function')
    ? !isListed(owner.field('parameters'))
    : isListed(childOf(owner, 'anonymous_function_use_clause'));
  return isShared ? ownerOf(variable, owner) : owner;
}

function writeAt(variable: Node): Write | undefined {
  let target = variable;
  while (target.parent && is(target.parent, 'by_ref', 'pair', 'list_literal')) target = target.parent;
  const { parent } = target;
  const [first, last] = [parent?.children[0], parent?.children.at(-1)];
  if (!parent || !first || !last) return undefined;
  if (parent.kind.endsWith('_parameter') || is(parent, 'catch_clause')) return { how: 'parameter', source: parent };
  if (is(parent, 'foreach_statement')) return first === target ? undefined : { how: 'taken', source: first };
  if (first !== target || last === target) return undefined;
  if (is(parent, 'augmented_assignment_expression'))
    return { how: parent.parts.some((part) => is(part, '??=')) ? 'assigned' : 'extended', source: last };
  if (!/assignment_expression$|^static_variable_declaration$/.test(parent.kind)) return undefined;
  return { how: is(target, 'list_literal') ? 'taken' : 'assigned', source: last };
}

const known = new WeakMap<Node, Scopes>();

export function scopesOf({ root, nodes }: ParsedFile): Scopes {
  const earlier = known.get(root);
  if (earlier) return earlier;
  const [byName, byNode] = [new Map<string, Variable>(), new Map<Node, Variable>()];
  for (const node of nodes.filter(isVariable)) {
    const key = `${ownerOf(node)?.start} ${node.text}`;
    const variable = byName.get(key) ?? { uses: [], writes: [] };
    const write = writeAt(node);
    variable.uses.push(node);
    if (write) variable.writes.push(write);
    byName.set(key, variable);
    byNode.set(node, variable);
  }
  const scopes: Scopes = (node) => byNode.get(node) ?? { uses: [], writes: [] };
  known.set(root, scopes);
  return scopes;
}

/** Properties are written with a `$` too. */
export const isVariable = (node: Node): boolean =>
  is(node, 'variable_name') &&
  node.text !== '$this' &&
  !is(node.parent, 'property_element') &&
  !(is(node.parent, 'scoped_property_access_expression') && node.parent?.children[0] !== node);

/** Whether a value is stored in this place, or in a part of it. */
export function isWritten(node: Node): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (is(parent, 'unset_statement', 'update_expression', 'list_literal', 'by_ref')) return true;
  if (parent.children[0] !== node) return is(parent, 'reference_assignment_expression');
  return is(parent, 'subscript_expression') ? isWritten(parent) : parent.kind.endsWith('assignment_expression');
}
