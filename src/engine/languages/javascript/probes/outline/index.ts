import type { Node } from 'oxc-parser';
import { merged } from '../../../../../../probes/shared/shapes.ts';
import type { Outline, Shape } from '../../../../calls/protocol.ts';
import type { ParsedFile } from '../parse.ts';
import { type AnyFunction, closest, isFunction, nameOf } from '../tree.ts';
import type { Branch } from './branches.ts';
import { nameOfFunction, openDeclarations, parameterName, parametersOf } from './declarations.ts';
import { describeBranches } from './fingerprints.ts';
import { literalsOf } from './literals.ts';
import { kindsWithMember } from './signs.ts';
import { openUsage, type Usage } from './usage.ts';

const MAX_PROPERTIES = 300;

const KINDS =
  'undefined null boolean number string bigint list record map set date regexp bytes symbol error function'.split(
    ' ',
  ) as Outline['kinds'];

/** Nobody outside can call a function that is handed straight to a method inside another function. */
export const isInnerCallback = (node: AnyFunction): boolean =>
  node.parent?.type === 'CallExpression' &&
  node.parent.callee.type === 'MemberExpression' &&
  !!closest(node, isFunction);

export function outlineOf(file: ParsedFile, path: string, branches: readonly Branch[]): Outline {
  const usage = openUsage(file);
  const declarationsOf = openDeclarations(file, path);
  const argumentReads = file.nodes.filter((node) => node.type === 'Identifier' && node.name === 'arguments');

  function parametersFor(node: AnyFunction): Outline['functions'][number]['parameters'] {
    const declared = declarationsOf(node, nameOfFunction(node));
    const parameters = parametersOf(node).map((parameter, index) => {
      const [isRest, seen] = [parameter.type === 'RestElement', usage.ofTarget(parameter)];
      return {
        name: parameterName(parameter),
        isRest,
        shapes: [...(declared[index] ?? []), ...(isRest ? itemsOf(seen) : seen)],
      };
    });
    const reads = argumentReads.filter(
      (read) => closest(read, (each) => isFunction(each) && each.type !== 'ArrowFunctionExpression') === node,
    );
    const takesMore = reads.some(({ parent }) => parent?.type !== 'MemberExpression' || parent.computed);
    return takesMore
      ? [...parameters, { name: '', isRest: true, shapes: itemsOf(reads.flatMap(usage.ofExpression)) }]
      : parameters;
  }

  return {
    branches: describeBranches(file, branches),
    functions: branches.flatMap(({ owner }, id) =>
      owner && !isInnerCallback(owner)
        ? { id, line: file.positionAt(owner.start).line, parameters: parametersFor(owner) }
        : [],
    ),
    ...literalsOf(file),
    properties: propertiesOf(file, usage),
    kinds: KINDS,
    hasIntegers: false,
    awaits: /\bawait\b|\.then\(/.test(file.text),
    usesClock: /\b(Date\.now|new Date\(\)|performance\.now|set(Timeout|Interval))/.test(file.text),
  };
}

const itemsOf = (shapes: Shape[]): Shape[] => merged(shapes.flatMap(({ item = [] }) => item));

function propertiesOf({ nodes, scopes }: ParsedFile, usage: Usage): Outline['properties'] {
  const byName = new Map<string, Shape[]>();
  const add = (name: string | undefined, follow: () => Shape[]) => {
    if (name && (byName.has(name) || byName.size < MAX_PROPERTIES))
      byName.set(name, merged([...(byName.get(name) ?? []), ...follow()]));
  };
  const isOwnData = (object: Node): boolean =>
    object.type === 'MemberExpression' ? true : object.type !== 'Identifier' || !!scopes.bindingOf(object);
  for (const node of nodes) {
    if (node.type === 'Property' && node.parent?.type === 'ObjectPattern' && !node.computed)
      add(nameOf(node.key), () => usage.ofTarget(node.value));
    if (
      node.type !== 'MemberExpression' ||
      (node.computed && node.property.type !== 'Literal') ||
      node.object.type === 'ThisExpression'
    )
      continue;
    const name = nameOf(node.property) ?? '';
    const isCalled = node.parent?.type === 'CallExpression' && node.parent.callee === node;
    const isBuiltIn = /^\d*$|^(length|prototype|exports)$/.test(name) || (isCalled && kindsWithMember(name));
    if (isOwnData(node.object) && !isBuiltIn) add(name, () => usage.ofExpression(node));
  }
  return [...byName].map(([name, shapes]) => ({ name, shapes }));
}
