import type { Node } from 'oxc-parser';
import type { Branch } from './outline/branches.ts';
import { nameOfFunction } from './outline/declarations.ts';
import { docCommentOf } from './outline/doc-comments.ts';
import type { ParsedFile } from './parse.ts';
import type { Origins } from './run/surface.ts';
import { nameOf } from './tree.ts';

function privateName(node: Node, file: ParsedFile): string | undefined {
  if (!/^(MethodDefinition|PropertyDefinition|TSParameterProperty)$/.test(node.type)) return undefined;
  const isPrivate =
    ('accessibility' in node && /private|protected/.test(node.accessibility ?? '')) ||
    /@(private|protected|internal)\b/.test(docCommentOf(node, file));
  if (!isPrivate) return undefined;
  if (node.type !== 'TSParameterProperty') return 'key' in node ? nameOf(node.key) : undefined;
  return nameOf(node.parameter.type === 'AssignmentPattern' ? node.parameter.left : node.parameter);
}

/** A function's source, as it runs, holds the counter of its body. That number leads back to what the text declares. */
export function originsOf(file: ParsedFile, branches: readonly Branch[], monitorName: string): Origins {
  const counter = new RegExp(`${monitorName}\\.enter\\((\\d+)`, 'g');
  const isConstructor = (id: number) =>
    nameOf((branches[id]?.owner?.parent as { key?: Node } | undefined)?.key) === 'constructor';
  const bySource = new Map<string, number | undefined>();

  function idInSource(source: string): number | undefined {
    // Branches are numbered from the outside in.
    const ids = Array.from(source.matchAll(counter), ([, id]) => Number(id)).sort((a, b) => a - b);
    return source.startsWith('class') ? ids.find(isConstructor) : ids[0];
  }

  const idOf: Origins['idOf'] = (fn, name) => {
    const source = Function.prototype.toString.call(fn);
    if (!bySource.has(source)) bySource.set(source, idInSource(source));
    const id = bySource.get(source);
    if (source.startsWith('class'))
      return (
        id ??
        (Object.getPrototypeOf(fn) === Function.prototype ? undefined : idOf(Object.getPrototypeOf(fn), undefined))
      );
    // Behind a wrapper such as `memoize`, the function that is written under the same name says more about the arguments.
    const owner = branches[id ?? -1]?.owner;
    if (!name || (owner && (nameOfFunction(owner) === name || owner.parent?.type !== 'ReturnStatement'))) return id;
    const named = branches.findIndex((branch) => branch.owner && nameOfFunction(branch.owner) === name);
    return named >= 0 ? named : id;
  };

  return { idOf, hidden: new Set(file.nodes.flatMap((node) => privateName(node, file) ?? [])) };
}
