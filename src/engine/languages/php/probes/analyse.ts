import { elisionsAmong, measureFunctions } from '../../../../../probes/shared/analysis.ts';
import type { Analysis, Elision, Measurements, SourceText } from '../../analysis.ts';
import { publicApi } from './api/index.ts';
import { findCapabilities } from './capabilities/index.ts';
import { complaintOfPhp, strayText } from './lint.ts';
import { type ParsedFile, parse } from './parse.ts';
import { scopesOf } from './scopes.ts';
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

/** A loop's counter or key, a caught error, or a parameter of an arrow function. */
function isShortByCustom(variable: Node): boolean {
  const place = closest(
    variable,
    (up) => !/^(assignment_expression|sequence_expression|\w+_parameters?)$/.test(up.kind),
  );
  return is(place, 'for_statement', 'catch_clause', 'arrow_function') || place?.children[0] === variable;
}

export function measure(file: ParsedFile): Measurements {
  const functions = measureFunctions(file.nodes, isFunction, (node) => ({
    statements: Number(isStatement(node)),
    branches: Number(isBranch(node)),
    nesting: Number(nests(node)),
  }));
  const names = file.nodes.flatMap((node) => {
    if (isFunction(node)) return nameOf(node) || [];
    const { uses, writes } = scopesOf(file)(node);
    return uses[0] === node && writes.length > 0 && !isShortByCustom(node) ? node.text.slice(1) : [];
  });
  return { functions, names };
}

function findElisions({ comments, positionAt }: ParsedFile): Elision[] {
  const all = comments.map(({ text, start, parent }) => ({
    ...positionAt(start),
    text: text.replace(/^(\/\/|#|\/\*+)|\*\/$/g, '').trim(),
    isWholeBody: parent?.kind === 'compound_statement' && parent.children.length === 0 && isFunction(parent.parent),
  }));
  return elisionsAmong(all);
}

export function analyse({ text }: SourceText): Analysis {
  const complaint = complaintOfPhp(text);
  const file = parse(text);
  const stray = strayText(file);
  // Text before the code also breaks `declare` and `namespace`, and is the better cause to name.
  const invalid = stray?.position?.line === 1 ? stray : (complaint ?? stray);
  if (invalid) return invalid;
  if (file.unread) {
    const message = 'PHP accepts it, but the grammar that the static gates use cannot read this place';
    return { status: 'invalid', message, position: file.positionAt(file.unread.start) };
  }
  return {
    status: 'parsed',
    hasRuntimeCode: true,
    ...findCapabilities(file),
    api: publicApi(file),
    elisions: findElisions(file),
    measurements: measure(file),
  };
}
