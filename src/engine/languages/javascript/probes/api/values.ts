import { EventEmitter } from 'node:events';
import type { CallExpression, Class, Node, ObjectExpression } from 'oxc-parser';
import { keysOf, textsOf } from '../constants.ts';
import type { ParsedFile } from '../parse.ts';
import { type Binding, type Scopes, valueWritten } from '../scopes.ts';
import { annotationOf, dottedName, isFunction, nameOf, unwrap } from '../tree.ts';
import { signatureReader } from './signatures.ts';
import { instanceOf, lineageOf, newShape, type Shape, typeDeclarations, typeReader, unknownShape } from './types.ts';

export type ValueReader = ReturnType<typeof valueReader>;

const DATA = /^(ArrayExpression|TemplateLiteral|BinaryExpression|UnaryExpression|Literal)$/;

/** Gives each expression and name its shape. `fillNamespace` adds what the statements of a namespace export. */
export function valueReader(file: ParsedFile, fillNamespace: (shape: Shape, statements: Node[]) => void) {
  const { scopes } = file;
  const declarations = typeDeclarations(file);
  const { signatureOf, resultsOf } = signatureReader(file, (name) => {
    const [node, other] = declarations.get(name) ?? [];
    return node?.type === 'TSTypeAliasDeclaration' && !other ? node.typeAnnotation : undefined;
  });
  const { shapeOfType, withType } = typeReader(file, declarations, signatureOf);
  const known = new Map<Node | Binding, Shape>();
  /** `module.exports`, and what the name `exports` stands for. */
  const commonJs = { module: newShape('value', 0), exports: newShape('value', 0) };
  commonJs.module.members.set('exports', { shape: commonJs.exports });

  const unknown = (node: Node) => unknownShape(file.text, node);

  function imported(source: Node | undefined, at: Node, name?: string): Shape {
    const [specifier, other] = (source && textsOf(source, scopes)) ?? [];
    return specifier && !other ? newShape('unknown', at.start, { forward: { specifier, name } }) : unknown(at);
  }

  function memberOf(object: Shape, node: Node): Shape {
    const [name, other] = keysOf(node, scopes) ?? [];
    if (name === undefined || other) return unknown(node);
    if (name === 'prototype') return instanceOf(object);
    const member = lineageOf(object)
      .find(({ members }) => members.has(name))
      ?.members.get(name);
    if (member || !object.forward || object.forward.name) return member?.shape ?? unknown(node);
    return newShape('unknown', node.start, { forward: { ...object.forward, name } });
  }

  function ofWrite(write: Node): Shape {
    const { parent } = write;
    if (parent?.parent?.type === 'ImportDeclaration') {
      const name = parent.type === 'ImportSpecifier' ? nameOf(parent.imported) : 'default';
      return imported(parent.parent.source, write, parent.type === 'ImportNamespaceSpecifier' ? undefined : name);
    }
    if (parent?.type === 'Property' && parent.parent) return memberOf(ofWrite(parent.parent), parent);
    const [passed, other] = scopes.argumentsFor(write);
    const value = valueWritten(write) ?? (other ? undefined : passed);
    const declared = annotationOf(write);
    if (declared && (!value || isFunction(value))) return shapeOfType(declared);
    return value ? shapeOf(value) : unknown(write);
  }

  /** One name may be declared several times: overloads, and namespaces that add to a function, class or enum. */
  function ofBinding({ writes }: Binding, identifier: Node): Shape {
    const owners = writes.flatMap(({ parent }) => parent ?? []);
    const overloads = owners.filter((owner) => owner.type === 'TSDeclareFunction');
    const [first, other] = writes.filter(
      ({ parent }) => !/^TS(ModuleDeclaration|DeclareFunction)$/.test(parent?.type ?? ''),
    );
    const isUnclear = other || owners.length === 0;
    const shape = isUnclear ? unknown(identifier) : first ? ofWrite(first) : newShape('value', writes[0]?.start ?? 0);
    const signatures = overloads.filter(isFunction).map(signatureOf);
    return overloads[0] ? newShape('function', overloads[0].start, { signatures }) : shape;
  }

  function ofName(node: Extract<Node, { type: 'Identifier' }>): Shape {
    const binding = scopes.bindingOf(node);
    const isWrapperName = !binding || binding.ambient || binding.writes.every(({ parent }) => isFunction(parent));
    if (isWrapperName && (node.name === 'module' || node.name === 'exports')) return commonJs[node.name];
    if (!binding) return unknown(node);
    let shape = known.get(binding);
    if (shape) return shape;
    known.set(binding, unknown(node));
    shape = ofBinding(binding, node);
    known.set(binding, shape);
    for (const { parent } of binding.writes) {
      if (parent?.type === 'TSModuleDeclaration') fillNamespace(shape, parent.body?.body ?? []);
    }
    return shape;
  }

  function fillObject(shape: Shape, { properties }: ObjectExpression): void {
    for (const property of properties) {
      const [name, other] = keysOf(property, scopes) ?? [];
      if (property.type === 'SpreadElement') shape.parents.push(shapeOf(property.argument));
      else if (name === undefined || other) shape.unseen = 'a computed name';
      else shape.members.set(name, { shape: property.kind === 'init' ? shapeOf(property.value) : unknown(property) });
    }
  }

  function ofCall(node: CallExpression): Shape {
    const [first, ...others] = node.arguments;
    const name = dottedName(node.callee);
    if (name === 'require') return imported(first, node);
    if (first && name === 'Object.create' && others.length === 0)
      return newShape('value', node.start, { parents: first.type === 'Literal' ? [] : [shapeOf(first)] });
    if (first && /^Object\.(freeze|seal|assign)$/.test(name ?? '')) {
      const shape = shapeOf(first);
      shape.parents.unshift(...others.map(shapeOf).reverse());
      return shape;
    }
    const direct = scopes.definitionOf(node.callee);
    const [parameter] = scopes.bindingOf(direct)?.writes ?? [];
    const callee = (parameter && scopes.argumentsFor(parameter)[0]) ?? direct;
    const [result, other] = isFunction(callee) && !callee.async && !callee.generator ? resultsOf(callee) : [];
    return result && !other ? shapeOf(result) : unknown(node);
  }

  function make(node: Node): Shape {
    if (isFunction(node)) return newShape('function', node.start, { signatures: [signatureOf(node)] });
    switch (node.type) {
      case 'MemberExpression':
        return memberOf(shapeOf(node.object), node);
      case 'CallExpression':
        return ofCall(node);
      case 'TSImportEqualsDeclaration':
        return node.moduleReference.type === 'TSExternalModuleReference'
          ? imported(node.moduleReference.expression, node)
          : unknown(node);
      case 'TSEnumDeclaration': {
        const members = node.body.members.map(
          ({ id }) => [nameOf(id) ?? '', { shape: newShape('value', id.start) }] as const,
        );
        return newShape('value', node.start, { members: new Map(members) });
      }
      case 'ObjectExpression':
      case 'ClassDeclaration':
      case 'ClassExpression': {
        const shape = newShape(node.type === 'ObjectExpression' ? 'value' : 'class', node.start);
        known.set(node, shape);
        if (node.type === 'ObjectExpression') fillObject(shape, node);
        else fillClass(shape, node, scopes, shapeOf);
        return shape;
      }
      default:
        return DATA.test(node.type) && nameOf(node) !== 'null' ? newShape('value', node.start) : unknown(node);
    }
  }

  function shapeOf(expression: Node): Shape {
    const node = unwrap(expression);
    if (node.type === 'Identifier') return ofName(node);
    let shape = known.get(node);
    if (shape) return shape;
    known.set(node, unknown(node));
    shape = make(node);
    known.set(node, shape);
    return shape;
  }

  /** The value and the type that an exported name stands for. */
  function exported(node: Node): Shape {
    if (node.type !== 'Identifier') return shapeOf(node);
    return withType(scopes.bindingOf(node) && shapeOf(node), node) ?? unknown(node);
  }

  return { shapeOf, exported, imported, commonJs };
}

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

function fillClass(shape: Shape, node: Class, scopes: Scopes, shapeOf: (node: Node) => Shape): void {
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
