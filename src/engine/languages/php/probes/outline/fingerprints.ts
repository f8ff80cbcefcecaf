import { fingerprintOf, openTwins, ownNodes } from '../../../../../../probes/shared/branches.ts';
import type { Outline } from '../../../../calls/protocol.ts';
import { piecesOf } from '../constants.ts';
import type { ParsedFile } from '../parse.ts';
import { isVariable, scopesOf, type Variable } from '../scopes.ts';
import { closest, is, isFunction, isName, isString, type Node, nameOf, parametersOf, subtree } from '../tree.ts';
import type { Branch } from './branches.ts';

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
