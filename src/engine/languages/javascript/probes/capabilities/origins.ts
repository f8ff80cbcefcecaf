import { isBuiltin } from 'node:module';
import type { CallExpression, NewExpression, Node } from 'oxc-parser';
import { keysOf, textsOf } from '../constants.ts';
import { type Binding, type Scopes, valueWritten } from '../scopes.ts';
import { alternativesOf, isCalled, isFunction, nameOf, ownerOf, unwrap } from '../tree.ts';

/**
 * Where a value comes from: a global or `import:<specifier>`, then the members read from it. Empty for the global
 * object. A root that starts with `#` is a local value of which only the kind is known.
 */
export type Origin = readonly string[];

export const ANY_KEY = '[…]';

const GLOBAL_OBJECTS = new Set(['globalThis', 'global', 'window', 'self']);
const MAX_ORIGINS = 12;
const MAX_HELD = 50;
const MAX_MEMBERS = 8;

export const isLocal = (origin: Origin): boolean => origin[0]?.startsWith('#') ?? false;

export function moduleOrigin(specifier: string): Origin {
  const name = isBuiltin(specifier) ? `node:${specifier.replace(/^node:/, '')}` : specifier;
  return name === 'node:process' ? ['process'] : name === 'node:console' ? ['console'] : [`import:${name}`];
}

function member(origin: Origin, key: string): Origin {
  const [root, next] = origin;
  if (root === undefined) return GLOBAL_OBJECTS.has(key) ? [] : [key];
  if (key === 'default' && !next && (root.startsWith('import:') || root === 'process')) return origin;
  if (key === 'require' && ['module', 'require', 'process'].includes(root)) return ['require'];
  if (key === 'constructor') {
    if (root === 'module' && !next) return ['import:node:module'];
    const isOfFunction =
      root === 'Function' ||
      (!next && (root === '#function' || root === '#constructor')) ||
      (/^(Object|Array|String|Number|Boolean|Promise|Symbol|Error)$/.test(root) && origin.at(-1) !== 'prototype');
    return isOfFunction ? ['Function'] : ['#constructor'];
  }
  if (key === '__proto__') return root === '#function' && !next ? ['Function', 'prototype'] : ['#prototype'];
  if (key === 'prototype' && root === '#constructor') return ['#prototype'];
  return origin.length < MAX_MEMBERS ? [...origin, key] : origin;
}

function members(origins: Origin[], keys: string[] = [ANY_KEY]): Origin[] {
  const found = (origins.length > 0 ? origins : [['#value']]).flatMap((origin) =>
    keys.map((key) => member(origin, key)),
  );
  return found.filter((origin) => origin[0] !== '#value' || origin.includes(ANY_KEY));
}

export function isLoader(origin: Origin): boolean {
  return /^(require|process\.getBuiltinModule|import:node:module\.(Module\.)?_load)$/.test(origin.join('.'));
}

const returnsThis = (node: Node) =>
  isFunction(node) &&
  node.body?.type === 'BlockStatement' &&
  node.body.body.some((each) => each.type === 'ReturnStatement' && each.argument?.type === 'ThisExpression');

/** Follows names, patterns and calls back to the globals and modules that a node can stand for. */
export function traceOrigins(scopes: Scopes): (node: Node) => Origin[] {
  const known = new Map<Node | Binding, Origin[]>();

  function remembered(key: Node | Binding, find: () => Origin[]): Origin[] {
    let origins = known.get(key);
    if (!origins) {
      known.set(key, []);
      // Local values go last, so that a crowd of them cannot push out a global.
      const distinct = [...new Map(find().map((origin) => [origin.join('.'), origin])).values()];
      origins = distinct.sort((a, b) => Number(isLocal(a)) - Number(isLocal(b))).slice(0, MAX_ORIGINS);
      known.set(key, origins);
    }
    return origins;
  }

  const modules = (specifier: Node | undefined) => ((specifier && textsOf(specifier, scopes)) ?? []).map(moduleOrigin);

  /** What an array or object that the file writes out holds under these keys. */
  function heldIn(container: Node | null | undefined, keys?: string[]): Origin[] {
    const literal = container && scopes.definitionOf(container);
    const isAsked = (property: Node) => !keys || keysOf(property, scopes)?.some((key) => keys.includes(key));
    let values: (Node | null)[] = [];
    if (literal?.type === 'ArrayExpression' && (keys ?? []).every((key) => /^\d+$/.test(key)))
      values = literal.elements;
    if (literal?.type === 'ObjectExpression' && literal.properties.length <= MAX_HELD) {
      values = literal.properties.map((each) => (each.type === 'Property' && isAsked(each) ? each.value : null));
    }
    const origins = values.slice(0, MAX_HELD).flatMap((value) => (value ? originsOf(value) : []));
    return origins.filter((origin) => !isLocal(origin));
  }

  function ofTarget(target: Node): Origin[] {
    const { parent } = target;
    switch (parent?.type) {
      case 'ImportSpecifier':
      case 'ImportDefaultSpecifier':
      case 'ImportNamespaceSpecifier': {
        const whole = parent.parent?.type === 'ImportDeclaration' ? modules(parent.parent.source) : [];
        return parent.type === 'ImportSpecifier' ? members(whole, [nameOf(parent.imported) ?? ANY_KEY]) : whole;
      }
      case 'TSImportEqualsDeclaration':
        return originsOf(parent.moduleReference);
      case 'AssignmentPattern':
        return [...ofTarget(parent), ...originsOf(parent.right)];
      case 'Property':
        return originsOf(parent);
      case 'RestElement':
        return parent.parent?.type === 'ObjectPattern' ? ofTarget(parent.parent) : [];
      case 'AssignmentExpression':
        return originsOf(parent.right);
      case 'ArrayPattern':
        return heldIn(valueWritten(parent));
      default: {
        const loop = parent?.parent?.parent;
        if (loop?.type === 'ForOfStatement' && loop.left === parent?.parent) return heldIn(loop.right);
        const value = valueWritten(target);
        return value
          ? originsOf(value)
          : scopes
              .argumentsFor(target)
              .flatMap(originsOf)
              .filter((each) => !isLocal(each));
      }
    }
  }

  function ofCall({ callee, arguments: [first, second] }: CallExpression | NewExpression): Origin[] {
    if (returnsThis(unwrap(callee))) return [[]];
    return originsOf(callee).flatMap((origin): Origin[] => {
      const name = origin.join('.');
      if (isLoader(origin)) return modules(first);
      if (/^import:node:module\..*createRequire$/.test(name)) return [['require']];
      if (name === '#constructor') return [['#constructed']];
      if (origin.at(-1) === 'bind' && origin.length > 1) return [origin.slice(0, -1)];
      if (!first) return [];
      if (name === 'Reflect.get') return members(originsOf(first), second && textsOf(second, scopes));
      if (/^(Object|Reflect)\.getPrototypeOf$/.test(name)) return members(originsOf(first), ['__proto__']);
      return name === 'Object' ? originsOf(first) : [];
    });
  }

  function find(node: Node): Origin[] {
    switch (node.type) {
      case 'Identifier': {
        // Outside any function these are the arguments of the CommonJS wrapper, `require` among them.
        if (node.name === 'arguments' && !ownerOf(node)) return [[ANY_KEY]];
        const binding = scopes.bindingOf(node);
        const assigned = binding ? remembered(binding, () => binding.writes.flatMap(ofTarget)) : [];
        const isGlobal = (!binding || binding.ambient) && !['undefined', 'arguments'].includes(node.name);
        return isGlobal ? [member([], node.name), ...assigned] : assigned;
      }
      case 'ThisExpression':
        // In a sloppy function that is called on the spot, `this` is the global object.
        return isCalled(ownerOf(node)) ? [[]] : [];
      case 'MemberExpression': {
        const keys = keysOf(node, scopes);
        return [...members(originsOf(node.object), keys), ...heldIn(node.object, keys)];
      }
      case 'TSQualifiedName':
        return members(originsOf(node.left), [node.right.name]);
      case 'Property':
        return node.parent?.type === 'ObjectPattern' ? members(ofTarget(node.parent), keysOf(node, scopes)) : [];
      case 'MetaProperty':
        return node.meta.name === 'import' ? [['import.meta']] : [];
      case 'ImportExpression':
        return modules(node.source);
      case 'TSExternalModuleReference':
        return modules(node.expression);
      case 'CallExpression':
      case 'NewExpression':
        return ofCall(node);
      default:
        return isFunction(node) ? [['#function']] : (alternativesOf(node)?.flatMap(originsOf) ?? []);
    }
  }

  const originsOf = (node: Node): Origin[] => remembered(node, () => find(node));
  return originsOf;
}
