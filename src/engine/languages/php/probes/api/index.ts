import type { ApiItem, Parameter } from '../../../analysis.ts';
import { textsOf } from '../constants.ts';
import { calledBy } from '../names.ts';
import type { ParsedFile } from '../parse.ts';
import {
  argumentsOf,
  closest,
  docCommentOf,
  hasModifier,
  is,
  isByReference,
  isClassLike,
  isFunction,
  membersOf,
  type Node,
  nameOf,
  parameterName,
  parametersOf,
  supertypesOf,
} from '../tree.ts';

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
function ruledOutBy(type: Node | undefined, what: string): string[] {
  const admitted = type ? admittedBy(type) : EVERYTHING;
  return EVERYTHING.filter((kind) => !admitted.includes(kind)).map((kind) => `rules out ${kind} as its ${what}`);
}

function describeFunction(node: Node): Pick<ApiItem, 'kind' | 'signatures'> & { promises: string[] } {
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

type Member = [name: string, item: ApiItem];

const MAX_MEMBERS = 1500;

const isInternal = (node: Node): boolean => /@internal\b/.test(docCommentOf(node));
const isConstructor = (node: Node): boolean => is(node, 'method_declaration') && /^__construct$/i.test(nameOf(node));
const when = (holds: boolean, promise: string): string[] => (holds ? [promise] : []);

function membersIn(node: Node, owner: Node, { positionAt }: ParsedFile): Member[] {
  const isOpen = !hasModifier(owner, 'final') && !is(owner, 'enum_declaration');
  const isHidden = hasModifier(node, 'private') || (hasModifier(node, 'protected') && !isOpen);
  // The classes that use a trait have its private members too.
  const isIncidental = isHidden || isInternal(node);
  if (isHidden && !is(owner, 'trait_declaration')) return [];
  const isAbstract = is(node, 'method_declaration') && !node.field('body');
  const member = (name: string, item: Pick<ApiItem, 'kind' | 'signatures'> & { promises: string[] }): Member => [
    name,
    {
      ...item,
      ...positionAt(node.start),
      presence: isIncidental ? 'incidental' : isAbstract ? 'required' : 'optional',
      promises: [
        ...when(!hasModifier(node, 'protected') && !isHidden, 'is public'),
        ...when(!isHidden, 'is visible to subclasses'),
        ...when(isOpen && !hasModifier(node, 'final'), 'can be overridden'),
        ...item.promises,
      ],
    },
  ];
  const property = (name: string) =>
    member(name, {
      kind: 'value',
      promises: [
        hasModifier(node, 'static') ? 'is static' : 'belongs to each instance',
        ...when(!hasModifier(node, 'readonly') && !hasModifier(owner, 'readonly'), 'can be written'),
        ...ruledOutBy(node.field('type'), 'value'),
      ],
    });
  const named = (kind: string) => node.children.flatMap((each) => (is(each, kind) ? (each.children[0] ?? []) : []));

  if (is(node, 'method_declaration')) return isConstructor(node) ? [] : [member(nameOf(node), describeFunction(node))];
  if (is(node, 'property_promotion_parameter')) return [property(`$${parameterName(node)}`)];
  if (is(node, 'enum_case')) return [member(nameOf(node), { kind: 'value', promises: ['is a case'] })];
  return [
    ...named('const_element').map(({ text }) => member(text, { kind: 'value', promises: [] })),
    ...named('property_element').map(({ text }) => property(text)),
  ];
}

function describeClass(node: Node, file: ParsedFile): Omit<ApiItem, 'line' | 'column'> {
  const { parents, traits, interfaces } = supertypesOf(node);
  const resolved = (names: Node[]) => names.map((name) => file.names.ofClass(name));
  const construct = membersOf(node).find(isConstructor);
  const isHidden = (word: string) => !!construct && hasModifier(construct, word);
  const inherits = parents.length + traits.length > 0;
  const members = [...membersOf(node), ...parametersOf(construct)].flatMap((each) => membersIn(each, node, file));
  // PHP's own interfaces give a class nothing that it does not write itself.
  const givers = [...resolved([...traits, ...parents]), ...resolved(interfaces).filter((name) => name.includes('\\'))];
  const signatures = construct ? describeFunction(construct).signatures : inherits ? undefined : [{ parameters: [] }];
  const isClass = is(node, 'class_declaration');
  return {
    kind: 'class',
    signatures: isHidden('private') ? undefined : signatures,
    members: members.slice(0, MAX_MEMBERS),
    isCut: members.length > MAX_MEMBERS,
    includes: givers.map((name) => ({ specifier: name, name })),
    promises: [
      `is ${/^[ie]/.test(node.kind) ? 'an' : 'a'} ${node.kind.replace('_declaration', '')}`,
      ...when(isClass && !hasModifier(node, 'final') && !/@final\b/.test(docCommentOf(node)), 'can be extended'),
      ...when(
        isClass && !hasModifier(node, 'abstract') && !isHidden('private') && !isHidden('protected'),
        'can be made with `new`',
      ),
      ...resolved([...parents, ...interfaces]).map((name) => `is a subtype of ${name}`),
    ],
  };
}

/** The classes, functions and constants that a file declares, by their full names. */
export function publicApi(file: ParsedFile): ApiItem {
  const { names, positionAt } = file;
  const members = file.nodes.flatMap((node): Member[] => {
    const item = (name: string, described: Omit<ApiItem, 'line' | 'column'>): Member[] =>
      closest(node, (ancestor) => isFunction(ancestor) || isClassLike(ancestor) || is(ancestor, 'anonymous_class'))
        ? []
        : [[name, { ...described, ...positionAt(node.start), presence: isInternal(node) ? 'incidental' : undefined }]];
    if (isClassLike(node)) return item(names.ofDeclaration(node), describeClass(node, file));
    if (is(node, 'function_definition')) return item(names.ofDeclaration(node), describeFunction(node));
    if (is(node, 'const_element')) return item(names.ofDeclaration(node, node.children[0]?.text), { kind: 'value' });
    const defined = calledBy(node, names) === 'define' ? textsOf(argumentsOf(node)[0], file) : undefined;
    return defined?.flatMap((name) => item(name, { kind: 'value' })) ?? [];
  });
  return { kind: 'value', line: 1, column: 1, members };
}
