import { EventEmitter } from 'node:events';
import type { Class, Node } from 'oxc-parser';
import { keysOf } from '../constants.ts';
import type { Scopes } from '../scopes.ts';
import { dottedName, nameOf } from '../tree.ts';
import { instanceOf, newShape, type Shape } from './shape.ts';

const BUILT_IN_BASES = { Error, TypeError, RangeError, SyntaxError, Map, Set, Array, EventTarget, EventEmitter };

function builtInBase(node: Node): Shape | undefined {
  const [, base] = Object.entries(BUILT_IN_BASES).find(([name]) => name === dottedName(node)) ?? [];
  if (!base) return undefined;
  const shape = newShape('class', node.start);
  for (const name of Object.getOwnPropertyNames(base.prototype)) {
    instanceOf(shape).members.set(name, { shape: newShape('unknown', node.start), presence: 'incidental' });
  }
  return shape;
}

export function fillClass(shape: Shape, node: Class, scopes: Scopes, shapeOf: (node: Node) => Shape): void {
  const instance = instanceOf(shape);
  const overloaded = new Set<Shape>();
  let constructors: Shape | undefined;

  /** Callers see the overloads of a method, and not the signature that implements them. */
  function overload(earlier: Shape | undefined, method: Node): Shape {
    const next = shapeOf(method);
    const isOverload = method.type === 'TSEmptyBodyFunctionExpression';
    if (!earlier || !overloaded.has(earlier)) {
      if (isOverload) overloaded.add(next);
      return next;
    }
    if (isOverload) earlier.signatures.push(...next.signatures);
    return earlier;
  }

  for (const element of node.body.body) {
    if (element.type === 'StaticBlock' || element.type === 'TSIndexSignature') continue;
    const [name] = keysOf(element, scopes) ?? [];
    if ('kind' in element && element.kind === 'constructor') {
      constructors = overload(constructors, element.value);
      for (const parameter of element.value.params) {
        if (parameter.type !== 'TSParameterProperty' || parameter.accessibility === 'private') continue;
        const field = parameter.parameter.type === 'AssignmentPattern' ? parameter.parameter.left : parameter.parameter;
        instance.members.set(nameOf(field) ?? '', { shape: newShape('unknown', field.start) });
      }
      if (element.accessibility === 'private') constructors.signatures = [];
      continue;
    }
    if (name === undefined || name.startsWith('#') || element.accessibility === 'private') continue;
    const { members } = element.static ? shape : instance;
    let value = newShape('unknown', element.start);
    if ('kind' in element)
      value = element.kind === 'method' ? overload(members.get(name)?.shape, element.value) : value;
    else if (element.value?.type.includes('Function')) value = shapeOf(element.value);
    members.set(name, { shape: value, presence: name.startsWith('_') ? 'incidental' : undefined });
  }

  const base = node.superClass && (builtInBase(node.superClass) ?? shapeOf(node.superClass));
  if (base) {
    shape.parents.push(base);
    instance.parents.push(instanceOf(base));
  }
  const signatures = constructors?.signatures ?? base?.signatures ?? [{ parameters: [] }];
  shape.signatures = signatures.map(({ parameters }) => ({ parameters }));
}
