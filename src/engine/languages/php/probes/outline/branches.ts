import {
  type BranchOf,
  fingerprintOf,
  openBranches,
  openTwins,
  ownNodes,
} from '../../../../../../probes/shared/outline.ts';
import type { Outline } from '../../../../calls/protocol.ts';
import { piecesOf } from '../constants.ts';
import type { ParsedFile } from '../parse.ts';
import { isVariable, scopesOf, type Variable } from '../scopes.ts';
import {
  closest,
  is,
  isFunction,
  isLoop,
  isName,
  isShortCircuit,
  isString,
  type Node,
  nameOf,
  parametersOf,
  subtree,
} from '../tree.ts';

export type Branch = BranchOf<Node, Node>;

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
  const { branches, addStatements } = openBranches<Node, Node>({
    canLeaveEarly: ({ kind }) => CONTROL.test(kind),
    runsInPlace: ({ kind, start }) =>
      /(?<!^empty)_statement$/.test(kind) && !text.slice(0, start).trimEnd().endsWith('<?='),
    conditionOf: (node) => (is(node, 'if_statement') ? node.field('condition') : undefined),
  });
  const entered = new Set<Node>();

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

/** Nodes that only layout brings, so that their coming and going changes nothing. */
const TRANSPARENT =
  /^(program|php_(end_)?tag|compound_statement|colon_block|empty_statement|parenthesized_expression|arguments|namespace_name)$/;
const PUNCTUATION = /^([,;:(){}[\]]|array|list|end\w+)$/;
const NAMES_A_CLASS = /^(named_type|object_creation_expression|scoped_\w+|class_constant_access_expression)$/;

export function describeBranches(file: ParsedFile, branches: readonly Branch[]): Outline['branches'] {
  const { nodes, names } = file;
  const scopes = scopesOf(file);

  function tokenOf(node: Node, nameLocal: (variable: Node) => string): string | [] {
    const { kind, text, parent, children } = node;
    const isPartOfWord =
      isName(parent) ||
      is(parent, 'variable_name', 'namespace_name') ||
      /^(string_content|escape_sequence|heredoc_\w+|nowdoc_\w+)$/.test(kind);
    if (TRANSPARENT.test(kind) || isPartOfWord) return [];
    if (isVariable(node)) return nameLocal(node);
    if (isString(node))
      return `'${piecesOf(node)
        .map((piece) => (typeof piece === 'string' ? piece : '\0'))
        .join('')}`;
    if (isName(node) && parent?.children[0] === node) {
      if (is(parent, 'function_call_expression')) return names.ofFunction(node);
      if (NAMES_A_CLASS.test(parent.kind)) return names.ofClass(node);
    }
    if (is(node, 'boolean', 'null')) return text.toLowerCase();
    if (isName(node) || is(node, 'variable_name') || node.parts.length === 0) return text.replace(/^\\/, '');
    const words = node.parts.filter(
      (part) => !children.includes(part) && !is(part, 'comment') && !PUNCTUATION.test(part.kind),
    );
    return `${kind} ${words.map((word) => word.kind)} ${children.filter((child) => !is(child, 'arguments')).length}`;
  }

  const tokensOf = (list: readonly Node[], nameLocal: (variable: Node) => string) =>
    list.flatMap((node) => tokenOf(node, nameLocal));

  const definitions = new Map<Variable, string>();
  const numbered = openTwins();
  /** A local is known by where it comes from: its place among the parameters, or the shape of its first value. */
  function definitionOf(node: Node): string {
    const variable = scopes(node);
    const [write] = variable.writes;
    if (!write) return node.text;
    const { how, source } = write;
    const holder = how === 'parameter' ? source : variable.uses[0];
    const place = holder?.parent?.children.indexOf(holder);
    const defined =
      definitions.get(variable) ??
      numbered(
        closest(source, isFunction),
        fingerprintOf([`${how} ${place}`, ...tokensOf(subtree(source), () => '_')]),
      );
    definitions.set(variable, defined);
    return defined;
  }

  const own = ownNodes(nodes, branches);
  const bodies = new Map<Node | undefined, number>(branches.flatMap(({ owner }, id) => (owner ? [[owner, id]] : [])));
  return branches.map(({ roots: [root], guard, owner }, id) => {
    const inside = root ?? guard;
    const code = own[id] ?? [];
    const all = [...parametersOf(owner).flatMap((each) => subtree(each)), ...(guard ? subtree(guard) : []), ...code];
    return {
      lines: [...new Set(code.filter(({ kind }) => !TRANSPARENT.test(kind)).map(({ line }) => line))],
      named: fingerprintOf(tokensOf(all, ({ text }) => text)),
      defined: fingerprintOf(tokensOf(all, definitionOf)),
      within: bodies.get(owner ?? (inside && closest(inside, isFunction))),
      function: owner && {
        name: nameOf(owner) || undefined,
        line: owner.line,
        lastLine: owner.line + owner.text.split('\n').length - 1,
      },
    };
  });
}
