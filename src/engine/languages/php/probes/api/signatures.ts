import type { ApiItem, Parameter } from '../../../analysis.ts';
import { hasModifier, is, isByReference, type Node, parameterName, parametersOf } from '../tree.ts';

const EVERYTHING = ['null', 'true', 'false', 'int', 'float', 'string', 'array', 'object'];

const ADMITS: Record<string, string[]> = {
  bool: ['true', 'false'],
  float: ['float', 'int'],
  iterable: ['array', 'object'],
  callable: ['string', 'array', 'object'],
  void: ['null'],
  never: [],
  mixed: EVERYTHING,
};

/** All classes count as one, since which of them extends which is not known here. */
function admittedBy(type: Node): string[] {
  return type.text
    .toLowerCase()
    .replace('?', 'null|')
    .split('|')
    .map((name) => name.trim())
    .flatMap((name) => ADMITS[name] ?? (EVERYTHING.includes(name) ? name : 'object'));
}

function parameterOf(node: Node, index: number, all: Node[]): Parameter {
  const [type, fallback] = [node.field('type'), node.field('default_value')];
  const canBeLeftOut = (each: Node) => is(each, 'variadic_parameter') || each.field('default_value');
  return {
    name: parameterName(node),
    // A default before a required parameter can never be used.
    need: is(node, 'variadic_parameter') ? 'rest' : all.slice(index).every(canBeLeftOut) ? 'optional' : 'required',
    accepts: type && [...admittedBy(type), ...(is(fallback, 'null') ? ['null'] : [])],
  };
}

/** That a declared type rules out each other kind of value, as in `rules out null as its result`. */
export function ruledOutBy(type: Node | undefined, what: string): string[] {
  const admitted = type ? admittedBy(type) : EVERYTHING;
  return EVERYTHING.filter((kind) => !admitted.includes(kind)).map((kind) => `rules out ${kind} as its ${what}`);
}

export function describeFunction(node: Node): Pick<ApiItem, 'kind' | 'signatures'> & { promises: string[] } {
  const parameters = parametersOf(node);
  return {
    kind: 'function',
    signatures: [{ parameters: parameters.map(parameterOf) }],
    promises: [
      ...(hasModifier(node, 'static') ? ['is static'] : []),
      ...parameters.map(
        (each, index) => `takes argument ${index + 1} by ${isByReference(each) ? 'reference' : 'value'}`,
      ),
      ...ruledOutBy(node.field('return_type'), 'result'),
    ],
  };
}
