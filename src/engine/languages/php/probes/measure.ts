import type { Measurements } from '../../analysis.ts';
import type { ParsedFile } from './parse.ts';
import { isVariable, scopesOf } from './scopes.ts';
import { closest, is, isFunction, isLoop, isShortCircuit, type Node, nameOf } from './tree.ts';

const DECISIONS = ['if_statement', 'else_if_clause', 'case_statement', 'catch_clause', 'conditional_expression'];

const isStatement = (node: Node): boolean =>
  (/_statement$/.test(node.kind) && !/^(compound|empty|case|default|declare)_/.test(node.kind)) ||
  is(node, 'arrow_function');

const isBranch = (node: Node): boolean =>
  is(node, ...DECISIONS, 'match_conditional_expression') || isLoop(node) || isShortCircuit(node);

const nests = (node: Node): boolean =>
  isLoop(node) ||
  is(node, 'switch_statement', 'match_expression', 'try_statement') ||
  (is(node, 'if_statement') && !is(node.parent, 'else_clause'));

function depthOf(node: Node): number {
  const outer = closest(node, (ancestor) => nests(ancestor) || isFunction(ancestor));
  return 1 + (outer && !isFunction(outer) ? depthOf(outer) : 0);
}

/** A loop's counter or key, a caught error, or a parameter of an arrow function. */
function isShortByCustom(variable: Node): boolean {
  const place = closest(
    variable,
    (up) => !/^(assignment_expression|sequence_expression|\w+_parameters?)$/.test(up.kind),
  );
  return is(place, 'for_statement', 'catch_clause', 'arrow_function') || place?.children[0] === variable;
}

export function measure(file: ParsedFile): Measurements {
  const functions = new Map<Node | undefined, Measurements['functions'][number]>();
  const names: string[] = [];
  for (const node of file.nodes) {
    const owner = isFunction(node) ? node : closest(node, isFunction);
    const counts = functions.get(owner) ?? { statements: 0, branches: 0, nesting: 0 };
    functions.set(owner, counts);
    counts.statements += Number(isStatement(node));
    counts.branches += Number(isBranch(node));
    if (nests(node)) counts.nesting = Math.max(counts.nesting, depthOf(node));
    if (isFunction(node) && nameOf(node)) names.push(nameOf(node));
    if (!isVariable(node)) continue;
    const { uses, writes } = scopesOf(file)(node);
    if (uses[0] === node && writes.length > 0 && !isShortByCustom(node)) names.push(node.text.slice(1));
  }
  return { functions: [...functions.values()], names };
}
