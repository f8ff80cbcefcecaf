import type { Node } from 'oxc-parser';
import type { Measurements } from '../../analysis.ts';
import type { ParsedFile } from './parse.ts';
import { patternAround } from './scopes.ts';
import { isFunction } from './tree.ts';

type Shape = Measurements['functions'][number];

const NESTS = /^((If|For|ForIn|ForOf|While|DoWhile|Switch|Try)Statement|ConditionalExpression)$/;
const BRANCHES = /^((If|For|ForIn|ForOf|While|DoWhile)Statement|(Conditional|Logical)Expression|CatchClause)$/;

const isElseIf = (node: Node) =>
  node.type === 'IfStatement' && node.parent?.type === 'IfStatement' && node.parent.alternate === node;

function isBranch(node: Node): boolean {
  if (node.type === 'SwitchCase') return node.test !== null;
  if (node.type === 'AssignmentExpression') return ['&&=', '||=', '??='].includes(node.operator);
  return BRANCHES.test(node.type);
}

/** Statements joined by commas count one by one, so that squeezing them together gains nothing. */
function statementsIn(node: Node): number {
  if (node.type === 'SequenceExpression') return node.expressions.length - 1;
  if (node.type === 'ArrowFunctionExpression') return node.expression ? 1 : 0;
  return /^(VariableDeclarator|(?!Block|Empty)\w+Statement)$/.test(node.type) ? 1 : 0;
}

function declaresName(identifier: Node): boolean {
  const target = patternAround(identifier);
  const { parent } = target;
  if (isFunction(parent))
    return !parent.expression && (parent.id === target || parent.params.some((p) => p === target));
  if (parent?.type !== 'VariableDeclarator' || parent.id !== target) return false;
  const loop = parent.parent?.parent;
  return loop?.type !== 'ForStatement' || loop.init !== parent.parent;
}

export function measure({ nodes }: ParsedFile): Measurements {
  const functions: Shape[] = [];
  const places = new Map<Node | null | undefined, { shape: Shape; depth: number }>();
  for (const node of nodes) {
    const outer = isFunction(node) ? undefined : places.get(node.parent);
    const shape = outer?.shape ?? { statements: 0, branches: 0, nesting: 0 };
    if (!outer) functions.push(shape);
    const depth = (outer?.depth ?? 0) + (NESTS.test(node.type) && !isElseIf(node) ? 1 : 0);
    places.set(node, { shape, depth });
    shape.statements += statementsIn(node);
    shape.branches += isBranch(node) ? 1 : 0;
    shape.nesting = Math.max(shape.nesting, depth);
  }
  const names = nodes.flatMap((node) => (node.type === 'Identifier' && declaresName(node) ? node.name : []));
  return { functions, names };
}
