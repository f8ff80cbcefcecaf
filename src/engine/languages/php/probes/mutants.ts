import { mutantOf, swapsIn, thinned } from '../../../../../probes/shared/mutants.ts';
import type { SourceText } from '../../analysis.ts';
import type { Mutant } from '../../mutation-support.ts';
import { calledBy } from './names.ts';
import { type ParsedFile, parse } from './parse.ts';
import { argumentsOf, closest, is, type Node, operatorOf } from './tree.ts';

const OPERATORS =
  swapsIn(`< <= >=, <= < >, > >= <=, >= > <, === !==, !== ===, == !=, != ==, <> ==, && ||, || &&, and or, or and,
  + -, - +, * /, / *, % *, << >>, >> <<, & |, | &, += -=, -= +=, *= /=, /= *=, .= =, ??= =`);

const FUNCTIONS =
  swapsIn(`min max, max min, floor ceil, ceil floor, round floor, strtolower strtoupper, strtoupper strtolower,
  mb_strtolower mb_strtoupper, mb_strtoupper mb_strtolower, mb_strlen strlen, ltrim rtrim, rtrim ltrim, strpos strrpos,
  strrpos strpos, str_starts_with str_ends_with, str_ends_with str_starts_with, array_shift array_pop, array_pop array_shift`);

/** These give a value of the sort that they take first, so a test should miss them. */
const UNWRAPPED =
  /^([lr]?trim|abs|ucfirst|lcfirst|strrev|(mb_)?substr|array_(values|unique|reverse|filter|slice|merge))$/;

function replacementsOf(node: Node, file: ParsedFile): string[] {
  const { text, children, parent } = node;
  const [first, last] = [children[0], children.at(-1)];
  const swapping = (part: Node | undefined, others: string[] = []) =>
    others.flatMap((other) =>
      part ? text.slice(0, part.start - node.start) + other + text.slice(part.end - node.start) : [],
    );
  switch (node.kind) {
    case 'binary_expression':
    case 'augmented_assignment_expression':
      return operatorOf(node) === '??' && last
        ? [`(${last.text})`]
        : swapping(node.field('operator'), OPERATORS.get(operatorOf(node)));
    case 'update_expression':
      return [text.replace(/^(\+\+|--)|(\+\+|--)$/, (sign) => (sign === '++' ? '--' : '++'))];
    case 'unary_op_expression':
      return /^[!-]/.test(text) && last ? [`${text.startsWith('!') ? '(bool) ' : ' '}${last.text}`] : [];
    case 'parenthesized_expression':
      return is(parent, 'if_statement', 'else_if_clause') ? ['(true)', '(false)'] : [];
    case 'conditional_expression':
      return children.length === 3 ? swapping(first, ['true', 'false']) : [];
    case 'boolean':
      return [/true/i.test(text) ? 'false' : 'true'];
    case 'integer':
      return /^(0|[1-9]\d{0,14})$/.test(text) ? [String(Number(text) + 1)] : [];
    case 'string':
    case 'encapsed_string':
      return [text.length > 2 ? "''" : "'mutant'"];
    case 'array_creation_expression':
      return children.length > 0 ? ['[]'] : [];
    case 'expression_statement':
      return first?.kind.endsWith('call_expression') || is(first, 'throw_expression') ? ['{}'] : [];
    case 'function_call_expression': {
      const [name, [argument]] = [calledBy(node, file.names), argumentsOf(node)];
      const isPlain = argument && !argument.kind.startsWith('variadic');
      return [
        ...swapping(first, FUNCTIONS.get(name)),
        ...(UNWRAPPED.test(name) && isPlain ? [`(${argument.text})`] : []),
      ];
    }
    default:
      return [];
  }
}

/** Where a mutant might not compile, or would only alter the wording of a message. */
const LEFT_ALONE =
  /^((declare|break|continue)_statement|enum_case|attribute|encapsed_string|heredoc|throw_expression|list_literal)$/;

const isLeftAlone = (node: Node): boolean => !!closest(node, ({ kind }) => LEFT_ALONE.test(kind));

export function mutants({ text }: SourceText): { mutants: Mutant[] } {
  const file = parse(text);
  const sites = file.nodes.flatMap((node) =>
    file.unread || isLeftAlone(node) ? [] : replacementsOf(node, file).map((replacement) => ({ node, replacement })),
  );
  return { mutants: thinned(sites).map(({ node, replacement }) => mutantOf(node, replacement, file)) };
}
