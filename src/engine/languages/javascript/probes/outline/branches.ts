import type { Node } from 'oxc-parser';
import type { ParsedFile } from '../parse.ts';
import { type AnyFunction, isFunction } from '../tree.ts';

/** Code that runs, or does not, as one. The file's top level is branch 0. */
export interface Branch {
  /** Its statements, or its one expression. Branches inside them are their own. */
  roots: Node[];
  /** What decides whether it runs. */
  guard?: Node;
  /** A counter goes before the first statement, around a lone statement, around an expression, or nowhere. */
  form: 'statements' | 'statement' | 'expression' | 'file';
  /** Where the counter of `statements` goes. */
  at: number;
  /** Set for the body of a function. */
  owner?: AnyFunction;
}

const CONTROL = /^(If|For|ForIn|ForOf|While|DoWhile|Switch|Try|Labeled|Block)Statement$/;
const NO_CODE = /^(FunctionDeclaration|EmptyStatement|Import\w*|Export\w+|TS\w+)$/;

const runsInPlace = (statement: Node): boolean =>
  !NO_CODE.test(statement.type) && !('directive' in statement && statement.directive);

export function findBranches({ program, nodes }: ParsedFile): Branch[] {
  const branches: Branch[] = [];
  const entered = new Set<Node>();

  /** What follows a statement that can leave early is a branch of its own. */
  function addStatements(statements: readonly Node[], first: Omit<Branch, 'roots'> | undefined): void {
    let current = first && branches[branches.push({ ...first, roots: [] }) - 1];
    let control: Node | undefined;
    for (const statement of statements) {
      if (control && runsInPlace(statement)) {
        const guard = control.type === 'IfStatement' ? control.test : undefined;
        current = branches[branches.push({ form: 'statements', at: statement.start, roots: [], guard }) - 1];
        control = undefined;
      }
      current?.roots.push(statement);
      if (CONTROL.test(statement.type)) control = statement;
    }
  }

  function addBody(body: Node | null | undefined, guard?: Node | null, owner?: AnyFunction): void {
    if (!body) return;
    const shared = { guard: guard ?? undefined, owner };
    if (body.type !== 'BlockStatement') {
      const form = /Statement$|Declaration$/.test(body.type) ? 'statement' : 'expression';
      return void branches.push({ ...shared, form, at: body.start, roots: [body] });
    }
    entered.add(body);
    const at = body.body.find((statement) => !('directive' in statement && statement.directive))?.start ?? body.end - 1;
    addStatements(body.body, { ...shared, form: 'statements', at });
  }

  addStatements(program.body, { form: 'file', at: 0 });
  for (const node of nodes) {
    if (isFunction(node)) addBody(node.body, undefined, node);
    else if (node.type === 'IfStatement' || node.type === 'ConditionalExpression') {
      addBody(node.consequent, node.test);
      addBody(node.alternate, node.test);
    } else if (node.type === 'LogicalExpression') addBody(node.right, node.left);
    else if (node.type === 'AssignmentExpression' && /^(&&|\|\||\?\?)=$/.test(node.operator))
      addBody(node.right, node.left);
    else if (node.type === 'AssignmentPattern' && !isInert(node.right)) addBody(node.right);
    else if (/^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type) && 'body' in node) {
      addBody(node.body as Node, 'test' in node ? node.test : undefined);
    } else if (node.type === 'CatchClause') addBody(node.body);
    else if (node.type === 'SwitchCase' && node.consequent[0]) {
      addStatements(node.consequent, {
        form: 'statements',
        at: node.consequent[0].start,
        guard: node.test ?? undefined,
      });
    } else if (node.type === 'BlockStatement' && !entered.has(node)) addStatements(node.body, undefined);
  }
  return branches;
}

/** A default that is a plain value hides nothing, and a function or class would lose its name inside a counter. */
const isInert = (node: Node): boolean => /^(Literal|Identifier|ClassExpression)$/.test(node.type) || isFunction(node);
