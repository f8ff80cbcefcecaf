import php from '@ast-grep/lang-php';
import { parse as parseTree, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';
import { positionsIn } from '../../../../../probes/shared/answers.ts';
import type { Position } from '../../analysis.ts';
import { type Names, openNames } from './names.ts';
import type { Node } from './tree.ts';

registerDynamicLanguage({ php });

export interface ParsedFile {
  text: string;
  root: Node;
  /** The named nodes but for comments, each before its children. */
  nodes: Node[];
  comments: Node[];
  names: Names;
  /** The first place that the grammar could not read. It is lenient, so only PHP says whether a file is valid. */
  unread?: Node;
  positionAt(index: number): Position;
}

export function parse(text: string): ParsedFile {
  const [nodes, comments]: [Node[], Node[]] = [[], []];

  function build(raw: SgNode, parent?: Node): Node {
    const { start, end } = raw.range();
    const node: Node = {
      kind: String(raw.kind()),
      text: text.slice(start.index, end.index),
      start: start.index,
      end: end.index,
      line: start.line + 1,
      parent,
      children: [],
      parts: [],
      field(name) {
        const found = raw.fieldChildren(name).map((each) => each.range().start.index);
        return node.parts.find((part) => found.includes(part.start) && part.kind !== 'comment');
      },
    };
    parent?.parts.push(node);
    if (node.kind === 'comment') comments.push(node);
    else if (raw.isNamed()) {
      nodes.push(node);
      parent?.children.push(node);
    }
    for (const child of raw.children()) build(child, node);
    return node;
  }

  const root = build(parseTree('php', text).root());
  return {
    text,
    root,
    nodes,
    comments,
    names: openNames(nodes),
    unread: nodes.find(({ kind }) => kind === 'ERROR'),
    positionAt: positionsIn(text),
  };
}
