import type { ParsedFile } from '../parse.ts';
import { closest, is, isFunction, isLoop, isShortCircuit, type Node } from '../tree.ts';

/** Code that runs, or does not, as one. The file's top level is branch 0. */
export interface Branch {
  /** Its statements, or its one expression. Branches inside them are their own. */
  roots: Node[];
  /** What decides whether it runs. */
  guard?: Node;
  /** A counter goes at `at`, around a lone statement, around an expression, or nowhere. */
  form: 'statements' | 'statement' | 'expression' | 'none';
  at: number;
  /** Set for the body of a function. */
  owner?: Node;
}

const CONTROL = /^(if|for|foreach|while|do|switch|try|compound|named_label)_statement$/;
const HEADER = ['php_tag', 'text', 'declare_statement', 'namespace_definition'];
const CONSTANT = /^(const_element|property_element|enum_case|attribute|static_variable_declaration|\w+_parameter)$/;

/** PHP allows no call in a constant expression. */
export const isConstant = (node: Node): boolean => !!closest(node, ({ kind }) => CONSTANT.test(kind));

const after = (node: Node, token: string): Node[] => {
  const from = node.parts.findLast((part) => part.kind === token)?.end ?? node.end;
  return node.children.filter(({ start }) => start >= from);
};

/** The first place where a statement may stand: after the opening tag, `declare` and `namespace`. */
function topOf({ children }: Node): number | undefined {
  let top: number | undefined;
  for (const node of children) {
    if (!is(node, ...HEADER) || node.text === '<?=') break;
    const braces = is(node, 'namespace_definition') && node.field('body');
    if (braces) return braces.start + 1;
    if (!is(node, 'text')) top = node.end + (is(node, 'php_tag') ? 1 : 0);
  }
  return top;
}

export function findBranches({ root, nodes, text }: ParsedFile): Branch[] {
  const branches: Branch[] = [];
  const entered = new Set<Node>();
  const runsInPlace = (statement: Node) =>
    statement.kind.endsWith('_statement') &&
    !is(statement, 'empty_statement') &&
    !text.slice(0, statement.start).trimEnd().endsWith('<?=');

  /** What follows a statement that can leave early is a branch of its own. */
  function addStatements(statements: readonly Node[], first?: Omit<Branch, 'roots'>): void {
    let current = first && branches[branches.push({ ...first, roots: [] }) - 1];
    let control: Node | undefined;
    for (const statement of statements) {
      if (control && runsInPlace(statement)) {
        const guard = is(control, 'if_statement') ? control.field('condition') : undefined;
        current = branches[branches.push({ form: 'statements', at: statement.start, roots: [], guard }) - 1];
        control = undefined;
      }
      current?.roots.push(statement);
      if (CONTROL.test(statement.kind)) control = statement;
    }
  }

  function addBody(body: Node | undefined, guard?: Node, owner?: Node): void {
    if (!body) return;
    if (!is(body, 'compound_statement', 'colon_block')) {
      const form = body.kind.endsWith('_statement') ? 'statement' : 'expression';
      return void branches.push({ guard, owner, form, at: body.start, roots: [body] });
    }
    entered.add(body);
    addStatements(body.children, { guard, owner, form: 'statements', at: body.start + 1 });
  }

  /** The statements that follow the colon of a `case`, or of a `for` that ends in `endfor`. */
  function addAfterColon(node: Node, guard?: Node): void {
    const colon = node.parts.find((part) => is(part, ':') || (is(part, ';') && !isLoop(node)));
    const statements = node.children.filter(({ start }) => colon && start >= colon.end);
    if (colon && statements.length > 0) addStatements(statements, { form: 'statements', at: colon.end, guard });
  }

  const top = topOf(root);
  addStatements(root.children, { form: top === undefined ? 'none' : 'statements', at: top ?? 0 });
  for (const node of nodes) {
    const [first, last] = [node.children[0], node.children.at(-1)];
    if (isFunction(node)) addBody(node.field('body'), undefined, node);
    else if (is(node, 'if_statement', 'else_if_clause')) addBody(node.field('body'), node.field('condition'));
    else if (is(node, 'else_clause')) addBody(node.field('body'), node.parent?.field('condition'));
    else if (is(node, 'case_statement', 'default_statement')) addAfterColon(node, node.field('value'));
    else if (is(node, 'for_statement') && node.parts.some((part) => is(part, ':'))) addAfterColon(node);
    else if (isLoop(node)) addBody(node.field('body') ?? after(node, ')')[0], node.field('condition') ?? first);
    else if (is(node, 'catch_clause')) addBody(node.field('body'), first);
    else if (is(node, 'compound_statement') && !entered.has(node)) addStatements(node.children);
    else if (is(node, 'match_conditional_expression')) addBody(last, first);
    else if (is(node, 'match_default_expression')) addBody(last);
    else if (is(node, 'conditional_expression') && !isConstant(node))
      for (const arm of node.children.slice(1)) addBody(arm, first);
    else if ((isShortCircuit(node) || node.parts.some((part) => is(part, '??='))) && !isConstant(node))
      addBody(last, first);
  }
  return branches;
}
