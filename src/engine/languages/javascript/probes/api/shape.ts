import type { Span } from 'oxc-parser';
import type { ApiItem, Forward, Position, Signature } from '../../../analysis.ts';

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

export interface Member {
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
