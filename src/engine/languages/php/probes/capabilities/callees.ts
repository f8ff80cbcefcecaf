import { constantValue, textsOf } from '../constants.ts';
import { calledBy } from '../names.ts';
import type { ParsedFile } from '../parse.ts';
import { scopesOf } from '../scopes.ts';
import { argumentsOf, childOf, is, isShortCircuit, isString, type Node, subtree, unwrap } from '../tree.ts';

/** A function's name, or `undefined` for one that is only known when the code runs. */
type Callee = string | undefined;

const MAX_DEPTH = 8;
const KEEPS_MEMBERS = /^(array_(shift|pop|reverse|values|merge|filter|slice)|current|reset|end|func_get_args?)$/;

/** The values that this file stores in a property. */
function storedIn(access: Node, { nodes }: ParsedFile): Node[] {
  const name = access.children.at(-1)?.text.replace('$', '');
  return nodes.flatMap((node) => {
    if (!is(node, 'assignment_expression', 'property_element') || node.children.length < 2) return [];
    const target = node.children[0]?.text.replace(/\[.*/s, '') ?? '';
    const isProperty = is(node, 'property_element') || /->|::/.test(target);
    return isProperty && /\w+$/.exec(target)?.[0] === name ? node.children.slice(-1) : [];
  });
}

/**
 * The functions that calling a value, or a member of it, may call by name. Closures, methods with fixed names and
 * whatever a caller hands in are none.
 */
export function calleesOf(expression: Node, file: ParsedFile, isMember = false, trail: Node[] = []): Callee[] {
  const node = unwrap(expression);
  if (trail.includes(node)) return [];
  if (trail.length > MAX_DEPTH) return [undefined];
  const of = (values: Node[], asMember = isMember) => [
    ...new Set(values.flatMap((value) => calleesOf(value, file, asMember, [...trail, node]))),
  ];
  const texts = textsOf(node, file);
  if (texts) return texts;
  const constant = constantValue(node, file);
  if (constant) return of([constant]);

  if (is(node, 'variable_name')) {
    const { writes, uses } = scopesOf(file)(node);
    const added = uses.flatMap(({ parent }) =>
      is(parent, 'subscript_expression') &&
      parent?.parent?.children[0] === parent &&
      is(parent?.parent, 'assignment_expression')
        ? (parent?.parent?.children.slice(-1) ?? [])
        : [],
    );
    const written = writes.flatMap(({ how, source }): Callee[] => {
      if (how === 'extended') return [undefined];
      if (how !== 'parameter') return of([source], isMember || how === 'taken');
      const fallback = source.field('default_value');
      return /^\??string$/i.test(source.field('type')?.text ?? '') ? [undefined] : of(fallback ? [fallback] : []);
    });
    return [...written, ...(isMember ? of(added, false) : [])];
  }
  if (is(node, 'array_creation_expression')) {
    const values = node.children.flatMap((item) => item.children.slice(-1));
    if (isMember) return of(values, false);
    return values.length === 2 && !textsOf(values[1], file) ? [undefined] : [];
  }
  if (is(node, 'subscript_expression')) return of(node.children.slice(0, 1), true);
  if (is(node, 'conditional_expression', 'assignment_expression') || isShortCircuit(node))
    return of(node.children.slice(is(node, 'assignment_expression') ? -1 : -2));
  if (is(node, 'match_expression'))
    return of(childOf(node, 'match_block')?.children.flatMap((arm) => arm.children.slice(-1)) ?? []);
  if (/(member|property)_access_expression$/.test(node.kind)) return of(storedIn(node, file));
  if (is(node, 'function_call_expression')) {
    const name = calledBy(node, file.names);
    if (KEEPS_MEMBERS.test(name)) return of(argumentsOf(node).slice(0, 1), true);
    const isReference = subtree(node).some((part) => is(part, 'variadic_placeholder'));
    return isReference || !name || name.includes('\\') || file.names.declaresFunction(name) ? [] : [undefined];
  }
  return isString(node) || is(node, 'binary_expression', 'cast_expression', 'unary_op_expression') ? [undefined] : [];
}
