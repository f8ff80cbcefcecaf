import type { Node, ParamPattern, TSType, TSTypeAnnotation } from 'oxc-parser';
import type { Parameter, Signature } from '../../../analysis.ts';
import type { ParsedFile } from '../parse.ts';
import { valueWritten } from '../scopes.ts';
import {
  type AnyFunction,
  alternativesOf,
  annotationOf,
  closest,
  dottedName,
  isFunction,
  isTested,
  nameOf,
  ownerOf,
} from '../tree.ts';

export interface Callable {
  params: ParamPattern[];
  returnType?: TSTypeAnnotation | null;
}

const PLAIN_METHODS = new Set(
  [String.prototype, Array.prototype, Number.prototype, RegExp.prototype, Date.prototype, Math, JSON, Object]
    .flatMap((each) => Object.getOwnPropertyNames(each))
    .filter((name) => !/^(reduce|reduceRight|find|at|pop|shift|exec|create|values|keys|entries)$/.test(name)),
);
const PRIMITIVE = /^TS(String|Number|Boolean|BigInt|Symbol|Null|Undefined)Keyword$/;

/** Reads what callers of a function rely on. `aliasOf` gives the type behind a name declared in the file. */
export function signatureReader(file: ParsedFile, aliasOf: (name: string) => TSType | undefined) {
  const { scopes } = file;
  const returned = new Map<Node | undefined, Node[]>();
  const readsArguments = new Set<Node | undefined>();
  for (const node of file.nodes) {
    if (node.type === 'ReturnStatement' && node.argument) {
      const owner = closest(node, isFunction);
      returned.set(owner, [...(returned.get(owner) ?? []).slice(-49), node.argument]);
    } else if (nameOf(node) === 'arguments' && scopes.roleOf(node)) {
      readsArguments.add(ownerOf(node));
    }
  }

  const resultsOf = (node: AnyFunction): Node[] =>
    node.body && node.body.type !== 'BlockStatement' ? [node.body] : (returned.get(node) ?? []);

  /** Whether a value is surely neither a promise nor an iterator. */
  function isPlain(node: Node, seen: Set<Node>): boolean {
    if (seen.has(node)) return true;
    const all = (nodes: Node[]) => nodes.every((each) => isPlain(each, seen.add(node)));
    const alternatives = alternativesOf(node);
    if (alternatives) return all(alternatives);
    if (node.type === 'Identifier')
      return all((scopes.bindingOf(node)?.writes ?? []).flatMap((write) => valueWritten(write) ?? []));
    if (node.type === 'NewExpression') return dottedName(node.callee) !== 'Promise';
    if (node.type === 'MemberExpression') return node.computed || !/promise/i.test(node.property.name);
    if (node.type !== 'CallExpression') return node.type !== 'ImportExpression';
    const callee = scopes.definitionOf(node.callee);
    if (isFunction(callee)) return !callee.async && !callee.generator && all(resultsOf(callee));
    if (callee.type === 'MemberExpression') return PLAIN_METHODS.has(nameOf(callee.property) ?? '');
    return /^(String|Number|Boolean|BigInt|parseInt|parseFloat|(en|de)codeURI(Component)?)$/.test(nameOf(callee) ?? '');
  }

  function resultOf(node: Callable & Node): Signature['result'] {
    if (isFunction(node) && node.generator) return node.async ? 'async generator' : 'generator';
    const declared = node.returnType?.typeAnnotation;
    if (isFunction(node) && node.async) return 'promise';
    if (declared?.type === 'TSTypeReference' && nameOf(declared.typeName) === 'Promise') return 'promise';
    if (declared) return acceptedBy(declared) || /^TS(Array|Void)/.test(declared.type) ? 'plain' : undefined;
    return isFunction(node) && node.body && resultsOf(node).every((each) => isPlain(each, new Set()))
      ? 'plain'
      : undefined;
  }

  function acceptedBy(type: TSType, depth = 0): string[] | undefined {
    if (type.type === 'TSBooleanKeyword') return ['boolean:true', 'boolean:false'];
    if (PRIMITIVE.test(type.type)) return [type.type.slice(2, -'Keyword'.length).toLowerCase()];
    if (type.type === 'TSLiteralType' && type.literal.type === 'Literal')
      return [`${typeof type.literal.value}:${type.literal.value}`];
    const alias = type.type === 'TSTypeReference' ? aliasOf(nameOf(type.typeName) ?? '') : undefined;
    const parts = type.type === 'TSUnionType' ? type.types : alias && [alias];
    const accepted = depth < 4 ? parts?.map((part) => acceptedBy(part, depth + 1)) : undefined;
    return accepted?.every((each) => each !== undefined) && accepted.flat().length <= 200 ? accepted.flat() : undefined;
  }

  /** Whether the body asks what an argument is, or if it is there, as code without default values does. */
  function isGuarded(read: Node): boolean {
    const { parent } = read;
    if (parent?.type === 'BinaryExpression')
      return (
        /^[!=]==?$/.test(parent.operator) || [parent.left, parent.right].some(({ type }) => type === 'UnaryExpression')
      );
    if (parent?.type === 'AssignmentExpression') return parent.left === read && /^(\|\||\?\?)=$/.test(parent.operator);
    if (parent?.type === 'SpreadElement') return parent.parent?.type === 'ObjectExpression';
    return (
      isTested(read) ||
      parent?.type === 'LogicalExpression' ||
      (!!parent && 'optional' in parent && parent.optional === true)
    );
  }

  function parameterOf(declared: ParamPattern): Parameter {
    const node = declared.type === 'TSParameterProperty' ? declared.parameter : declared;
    const target = node.type === 'AssignmentPattern' ? node.left : node;
    const name = nameOf(target.type === 'RestElement' ? target.argument : target);
    if (node.type === 'RestElement') return { name, need: 'rest' };
    const binding = file.isTypeScript ? undefined : scopes.bindingOf(target);
    const isOptional = node.type === 'AssignmentPattern' || Boolean(node.optional);
    // Minified code declares its locals as further parameters.
    const isLocal = binding?.writes.some(
      ({ parent }) =>
        parent?.type === 'AssignmentExpression' &&
        parent.operator === '=' &&
        binding.reads.every(({ start }) => start >= parent.end),
    );
    const isTolerant = binding && (isLocal || [...binding.reads, ...binding.writes].some(isGuarded));
    const type = annotationOf(target);
    const accepts = type && acceptedBy(type);
    return {
      name,
      need: isOptional ? 'optional' : isTolerant ? 'guarded' : 'required',
      accepts: accepts && isOptional ? [...accepts, 'undefined'] : accepts,
      isIgnored: binding?.reads.length === 0 || undefined,
    };
  }

  function signatureOf(node: Callable & Node): Signature {
    const parameters = node.params.filter((each) => nameOf(each) !== 'this').map(parameterOf);
    if (!readsArguments.has(node)) return { parameters, result: resultOf(node) };
    const loose = parameters.map((each): Parameter => (each.need === 'required' ? { ...each, need: 'guarded' } : each));
    return { parameters: [...loose, { need: 'rest' }], result: resultOf(node) };
  }

  return { signatureOf, resultsOf };
}
