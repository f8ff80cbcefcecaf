import type { Elision } from '../../src/engine/languages/analysis.ts';
import type { ParsedFile } from './parse.ts';
import { isFunction } from './tree.ts';

const SUBJECT = '(code|file|functions?|methods?|class|implementation|logic|body|exports?|content|module)';
const ELISION = new RegExp(
  [
    String.raw`^(\.{3}|…)$`,
    String.raw`^\W*(unchanged|same as (before|above)|as before|no changes?( here)?)\W*$`,
    String.raw`^\W*(the )?(rest|remainder) of (the |your )?(\w+ )?${SUBJECT}\W*$`,
    String.raw`^(\.{3}|…)\W*(the )?(rest|existing|remaining|other|previous|original)\b`,
    String.raw`^\W*(keep )?(existing|original|previous) ${SUBJECT}( (goes )?here)?\W*$`,
    String.raw`\b(rest|everything else|${SUBJECT}) (\w+ ){0,3}\W?(unchanged|(stays?|remains?) the same|omitted|as before)\b`,
    String.raw`\bomitted for brevity\b`,
  ].join('|'),
  'i',
);

/** Comments that stand in for code that was left out. */
export function findElisions({ comments, nodes, positionAt }: ParsedFile): Elision[] {
  const emptyBodies = nodes.filter(
    (node) => node.type === 'BlockStatement' && node.body.length === 0 && isFunction(node.parent),
  );
  return comments
    .map(({ value, start }) => ({ start, text: value.replace(/^\*+/, '').trim() }))
    .filter(({ text }) => text.length <= 120 && ELISION.test(text))
    .slice(0, 50)
    .map(({ start, text }) => ({
      ...positionAt(start),
      text,
      isWholeBody: emptyBodies.some((body) => body.start < start && start < body.end),
    }));
}
