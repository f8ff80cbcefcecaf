import { type ChildNode, CssSyntaxError, parse } from 'postcss';
import type { SyntaxQuestion } from '../../src/engine/formats/protocol.ts';
import { MAX_NESTING, TOO_DEEP, Unreadable } from '../shared/unreadable.ts';

function refuseDeep(nodes: ChildNode[] = [], depth = 0): void {
  for (const node of nodes) {
    if (!('nodes' in node)) continue;
    if (depth >= MAX_NESTING) throw new Unreadable(TOO_DEEP, { position: node.source?.start });
    refuseDeep(node.nodes, depth + 1);
  }
}

export function readCss({ text }: SyntaxQuestion): void {
  try {
    refuseDeep(parse(text, { map: false }).nodes);
  } catch (error) {
    if (!(error instanceof CssSyntaxError)) throw error;
    const { reason, line = 1, column = 1 } = error;
    throw new Unreadable(reason, { position: { line, column }, endsEarly: reason.startsWith('Unclosed') });
  }
}
