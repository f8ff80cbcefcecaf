import type { Node, Span, TSSignature, TSType } from 'oxc-parser';
import type { ApiItem, Forward, Position, Signature } from '../../../analysis.ts';
import { keysOf } from '../constants.ts';
import type { ParsedFile } from '../parse.ts';
import { nameOf } from '../tree.ts';
import type { Callable } from './signatures.ts';

/** An `ApiItem` while the file is read: statements add to it, and it may hold itself. */
export interface Shape {
  kind: ApiItem['kind'];
  offset: number;
  signatures: Signature[];
  members: Map<string, Member>;
  instance?: Shape;
  /** Shapes whose members this one has too, by inheritance, spreading or `export *`. */
  parents: Shape[];
  /** Names what else may give it members. */
  unseen?: string;
  forward?: Forward;
}

interface Member {
  shape: Shape;
  presence?: ApiItem['presence'];
}

export function newShape(kind: Shape['kind'], offset: number, more?: Partial<Shape>): Shape {
  return { kind, offset, signatures: [], members: new Map(), parents: [], ...more };
}

/** A value that the file does not show, named by the text that stands for it. */
export function unknownShape(text: string, { start, end }: Span): Shape {
  return newShape('unknown', start, { unseen: text.slice(start, Math.min(end, start + 80)) });
}

export function instanceOf(shape: Shape): Shape {
  const isUnknown = shape.kind === 'unknown';
  const unseen = isUnknown ? (shape.unseen ?? shape.forward?.specifier) : undefined;
  shape.instance ??= newShape(isUnknown ? 'unknown' : 'value', shape.offset, { unseen });
  return shape.instance;
}

/** The shape, then all that it inherits from. */
export function lineageOf(shape: Shape): Shape[] {
  const lineage = new Set([shape]);
  for (const each of lineage) for (const parent of each.parents) lineage.add(parent);
  return [...lineage];
}

const MAX_ITEMS = 20_000;

/** Members are followed `depth` levels down; what lies deeper is not known. */
export function toItem(root: Shape, depth: number, positionAt: (offset: number) => Position): ApiItem {
  let count = 0;

  function convert(shape: Shape, ancestors: Shape[]): ApiItem {
    const { kind, signatures, forward } = shape;
    const item: ApiItem = { kind, forward, ...positionAt(shape.offset) };
    if (signatures.length > 0) item.signatures = signatures;
    if (ancestors.length >= depth || ancestors.includes(shape) || ++count > MAX_ITEMS) return { ...item, isCut: true };

    const lineage = lineageOf(shape);
    const inherited = lineage.slice(1);
    const members = new Map(lineage.toReversed().flatMap((each) => [...each.members]));
    const includes = inherited.flatMap((each) => each.forward ?? []);
    const unseen = lineage.flatMap((each) => each.unseen ?? []);
    const path = [...ancestors, shape];
    if (members.size > 0) {
      item.members = Array.from(members, ([name, member]) => [
        name,
        { ...convert(member.shape, path), presence: member.presence },
      ]);
    }
    if (includes.length > 0) item.includes = includes;
    if (unseen.length > 0) item.unseen = unseen;
    if (shape.instance && !ancestors.includes(shape.instance)) item.instance = convert(shape.instance, path);
    return item;
  }

  return convert(root, []);
}

/** The interfaces and aliases of a file, by name. */
export function typeDeclarations({ nodes }: ParsedFile): Map<string, Node[]> {
  const byName = new Map<string, Node[]>();
  for (const node of nodes) {
    if (node.type !== 'TSInterfaceDeclaration' && node.type !== 'TSTypeAliasDeclaration') continue;
    byName.set(node.id.name, [...(byName.get(node.id.name) ?? []), node]);
  }
  return byName;
}

export function typeReader(
  file: ParsedFile,
  declarations: Map<string, Node[]>,
  signatureOf: (node: Callable & Node) => Signature,
) {
  const named = new Map<Node, Shape>();
  const unknown = (node: Node) => unknownShape(file.text, node);

  function addMembers(shape: Shape, members: TSSignature[]): Shape {
    for (const member of members) {
      if (member.type === 'TSCallSignatureDeclaration' || member.type === 'TSConstructSignatureDeclaration') {
        shape.kind = 'function';
        shape.signatures.push(signatureOf(member));
        continue;
      }
      const [name] = keysOf(member, file.scopes) ?? [];
      if (name === undefined || member.type === 'TSIndexSignature') continue;
      let value = newShape('unknown', member.start);
      if (member.type === 'TSPropertySignature' && member.typeAnnotation) {
        const type = member.typeAnnotation.typeAnnotation;
        // A type that has a name is compared under that name.
        if (type.type !== 'TSTypeReference') value = shapeOfPart(type);
      } else if (member.type === 'TSMethodSignature' && member.kind === 'method') {
        const signatures = [...(shape.members.get(name)?.shape.signatures ?? []), signatureOf(member)];
        value = newShape('function', member.start, { signatures });
      }
      shape.members.set(name, { shape: value, presence: member.optional ? 'optional' : 'required' });
    }
    return shape;
  }

  /** What a value of the named type has; undefined where the file does not declare the name. */
  function shapeOfName(name: string, near: Node): Shape | undefined {
    const blockOf = ({ parent }: Node) => (parent?.type.startsWith('Export') ? parent.parent : parent);
    const holds = (block: Node | null | undefined) => !!block && block.start <= near.start && near.end <= block.end;
    const visible = (declarations.get(name) ?? []).filter((each) => holds(blockOf(each)));
    const sizeOf = (node: Node) => (blockOf(node)?.end ?? 0) - (blockOf(node)?.start ?? 0);
    const innermost = Math.min(...visible.map(sizeOf));
    const merged = visible.filter((each) => sizeOf(each) === innermost);
    const [first] = merged;
    if (!first || named.has(first)) return first && named.get(first);
    const shape = newShape('value', first.start);
    named.set(first, shape);
    for (const node of merged) {
      if (node.type === 'TSTypeAliasDeclaration') Object.assign(shape, shapeOfPart(node.typeAnnotation));
      if (node.type !== 'TSInterfaceDeclaration') continue;
      addMembers(shape, node.body.body);
      for (const base of node.extends)
        shape.parents.push(shapeOfName(nameOf(base.expression) ?? '', base) ?? unknown(base));
    }
    return shape;
  }

  /** A function type may be one that users implement, and then a further parameter breaks nobody. */
  function shapeOfPart(type: TSType): Shape {
    return type.type === 'TSFunctionType' ? newShape('function', type.start) : shapeOfType(type);
  }

  function shapeOfType(type: TSType): Shape {
    switch (type.type) {
      case 'TSTypeLiteral':
        return addMembers(newShape('value', type.start), type.members);
      case 'TSFunctionType':
        return newShape('function', type.start, { signatures: [signatureOf(type)] });
      case 'TSIntersectionType': {
        const parents = type.types.map(shapeOfType);
        return newShape(parents.every(({ kind }) => kind === 'value') ? 'value' : 'unknown', type.start, { parents });
      }
      case 'TSTypeReference':
        return shapeOfName(nameOf(type.typeName) ?? '', type) ?? unknown(type);
      default:
        return /^TS(String|Number|Boolean)Keyword$/.test(type.type) ? newShape('value', type.start) : unknown(type);
    }
  }

  /** The value of a name together with the type of the same name, if there is one. */
  function withType(value: Shape | undefined, identifier: Node): Shape | undefined {
    const instance = shapeOfName(nameOf(identifier) ?? '', identifier);
    if (!instance) return value;
    if (!value) return newShape('type', instance.offset, { instance });
    if (value.kind !== 'class') return { ...value, instance };
    instanceOf(value).parents.push(instance);
    return value;
  }

  return { shapeOfType, withType };
}
