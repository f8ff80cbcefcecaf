import type { CapabilityUse } from '../../../analysis.ts';
import { piecesOf, textsOf } from '../constants.ts';
import { calledBy } from '../names.ts';
import type { ParsedFile } from '../parse.ts';
import { scopesOf } from '../scopes.ts';
import { argumentsOf, is, isString, type Node, nameOf, operatorOf, parametersOf, subtree, unwrap } from '../tree.ts';
import { calleesOf } from './callees.ts';
import { callbackPlaceOf, capabilityOfClass, capabilityOfFunction, TOLD_APART } from './catalogue.ts';

export type Use = Omit<CapabilityUse, 'line' | 'column'>;

const REMOTE = /^(https?|ftps?|ssh2\.\w+|tcp|udp|ssl|tls):\/\//i;
const SPECIAL = /^(php:\/\/\w*|(phar|data|expect|glob|zip|compress\.\w+):\/\/)/i;

/** How a text starts, even where its end is not known. */
function startsOf(expression: Node, file: ParsedFile): string[] {
  const node = unwrap(expression);
  const [first] = isString(node) ? piecesOf(node) : is(node, 'binary_expression') ? node.children : [];
  return textsOf(node, file) ?? (typeof first === 'string' ? [first] : first ? startsOf(first, file) : []);
}

/** What opening a path does beyond the file system. */
export function usesOfPath(path: Node | undefined, file: ParsedFile): Use[] {
  return (path ? startsOf(path, file) : []).flatMap((text): Use | [] => {
    const stream = SPECIAL.exec(text)?.[0].toLowerCase();
    if (stream) return { capability: 'stream', subject: stream, target: stream };
    return REMOTE.test(text) ? { capability: 'network', subject: text } : [];
  });
}

export function usesOfClass(name: string): Use[] {
  const capability = capabilityOfClass(name);
  return capability ? [{ capability, subject: name, target: TOLD_APART.includes(capability) ? name : undefined }] : [];
}

/** `args` are undefined where something else calls the function. */
function usesOfFunction(name: string, args: Node[] | undefined, file: ParsedFile): Use[] {
  const [first, second] = args ?? [];
  const subject = `${name}()`;
  if (name === 'assert') {
    const isText = !first || isString(first) || operatorOf(first) === '.' || !!textsOf(first, file);
    return isText ? [{ capability: 'code', subject: 'assert() on text', target: name }] : [];
  }
  if (!args && callbackPlaceOf(name) !== undefined) return [{ capability: 'computed_call', subject }];
  const capability = capabilityOfFunction(name) ?? (name.includes('\\') ? capabilityOfClass(name) : undefined);
  const isOnlyAsked =
    (name === 'error_reporting' && args?.length === 0) ||
    (name === 'setlocale' && /^\W?0\W?$/.test(second?.text ?? ''));
  if (!capability || isOnlyAsked) return [];
  if (capability === 'environment') return [{ capability, subject, target: textsOf(first, file)?.join() }];
  if (!capability.startsWith('file_'))
    return [{ capability, subject, target: TOLD_APART.includes(capability) ? name : undefined }];
  const isRead = name.endsWith('open') && textsOf(second, file)?.every((mode) => /^r[bt]?$/.test(mode));
  const beyond = usesOfPath(first, file);
  if (beyond.length > 0 && textsOf(first, file)?.length === beyond.length && args?.length !== 2) return beyond;
  return [...beyond, { capability: isRead ? 'file_read' : capability, subject }];
}

function usesOfCallable(value: Node, args: Node[] | undefined, file: ParsedFile): Use[] {
  return calleesOf(value, file).flatMap((callee): Use[] => {
    if (callee === undefined) return [{ capability: 'computed_call', subject: value.text }];
    const [name = '', method] = callee.replace(/^\\/, '').split('::');
    return method ? usesOfClass(name) : usesOfFunction(name.toLowerCase(), args, file);
  });
}

/** The arguments that a function or method of this file declares as callable, or calls. */
function calledArguments(call: Node, file: ParsedFile): Node[] {
  const name = (call.field('function') ?? call.field('name'))?.text.toLowerCase();
  const isCalled = (use: Node) =>
    is(use.parent, 'function_call_expression') ||
    !!callbackOf(use.parent?.parent?.parent, file)?.text.includes(use.text);
  const takesCallable = (parameter: Node | undefined) =>
    !!parameter &&
    (/callable/i.test(parameter.field('type')?.text ?? '') ||
      subtree(parameter).some((part) => scopesOf(file)(part).uses.some(isCalled)));
  const texts = argumentsOf(call).map((value) => (textsOf(value, file) ? value : undefined));
  if (!texts.some(Boolean)) return [];
  return file.nodes
    .filter((node) => is(node, 'function_definition', 'method_declaration') && nameOf(node).toLowerCase() === name)
    .flatMap((node) =>
      texts.flatMap((value, index) => (value && takesCallable(parametersOf(node)[index]) ? value : [])),
    );
}

function callbackOf(call: Node | undefined, file: ParsedFile): Node | undefined {
  if (!call) return undefined;
  const isFromCallable = is(call, 'scoped_call_expression') && /^fromCallable$/i.test(nameOf(call));
  const place = isFromCallable ? 0 : callbackPlaceOf(calledBy(call, file.names));
  if (place === undefined) return undefined;
  const named = call.field('arguments')?.children.find((each) => is(each, 'argument') && nameOf(each) === 'callback');
  const spread = argumentsOf(call).find((value) => is(value, 'variadic_unpacking'));
  return named?.children.at(-1) ?? argumentsOf(call).at(place) ?? spread;
}

export function usesOfCall(call: Node, file: ParsedFile): Use[] {
  const [name, callee, args] = [calledBy(call, file.names), call.field('function'), argumentsOf(call)];
  const callback = callbackOf(call, file);
  const member = callee ? undefined : call.field('name');
  const isComputed = member && !is(member, 'name') && !textsOf(member, file);
  return [
    ...(name ? usesOfFunction(name, args, file) : callee ? usesOfCallable(callee, args, file) : []),
    ...[callback ?? [], calledArguments(call, file)]
      .flat()
      .flatMap((value) =>
        is(value, 'variadic_unpacking')
          ? [{ capability: 'computed_call' as const, subject: call.text }]
          : usesOfCallable(value, undefined, file),
      ),
    ...(isComputed ? [{ capability: 'computed_call' as const, subject: call.text }] : []),
  ];
}
