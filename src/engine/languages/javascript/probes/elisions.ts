import { isElision } from '../../../../../probes/shared/elisions.ts';
import type { Elision } from '../../analysis.ts';
import type { ParsedFile } from './parse.ts';
import { isFunction } from './tree.ts';

/** Comments that stand in for code that was left out. */
export function findElisions({ comments, nodes, positionAt }: ParsedFile): Elision[] {
  const emptyBodies = nodes.filter(
    (node) => node.type === 'BlockStatement' && node.body.length === 0 && isFunction(node.parent),
  );
  return comments
    .map(({ value, start }) => ({ start, text: value.replace(/^\*+/, '').trim() }))
    .filter(({ text }) => isElision(text))
    .slice(0, 50)
    .map(({ start, text }) => ({
      ...positionAt(start),
      text,
      isWholeBody: emptyBodies.some((body) => body.start < start && start < body.end),
    }));
}
