import type { Outline, Pattern } from '../../../../calls/protocol.ts';
import { piecesOf, textsOf } from '../constants.ts';
import type { ParsedFile } from '../parse.ts';
import { is, isString, type Node, operatorOf } from '../tree.ts';

const MAX = { strings: 1500, length: 200, numbers: 300, patterns: 100 };

const DELIMITED = /^\s*(?:([/#~!@%|+;,`])(.+)\1|\{(.+)\}|\((.+)\))([imsxuADSUXJn]*)$/s;

const POSIX_CLASSES: Record<string, string> = {
  alpha: 'a-zA-Z',
  digit: '0-9',
  alnum: 'a-zA-Z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  xdigit: '0-9a-fA-F',
};

const SPELLINGS: Record<string, string> = { A: '^', z: '$', Z: '$', h: ' ', R: '\\n', K: '' };

/** A PCRE pattern, spelt as the host reads patterns. It only suggests inputs, so what has no such spelling is left. */
export function patternOf(text: string): Pattern | undefined {
  const [, , plain, braced, bracketed, flags = ''] = DELIMITED.exec(text) ?? [];
  const written = plain ?? braced ?? bracketed;
  if (written === undefined) return undefined;
  const source = (flags.includes('x') ? written.replace(/(\\.|\[[^\]]*\])|#.*|\s/g, '$1') : written)
    .replace(/\[:(\w+):\]/g, (_, name) => POSIX_CLASSES[name] ?? '!-/')
    .replace(/\\(?:x\{(\w+)\}|([pP])([A-Z])|(.))|([*+?}])\+/gs, (whole, point, sign, category, letter, repeat) => {
      if (point) return String.fromCodePoint(Math.min(Number.parseInt(point, 16) || 0, 0x10ffff));
      return sign ? `\\${sign}{${category}}` : (repeat ?? SPELLINGS[letter] ?? whole);
    })
    .replace(/\(\?P</g, '(?<')
    .replace(/\(\?[>|]/g, '(?:');
  return { source, flags: flags.replace(/[^imsu]/g, '') };
}

export function numberOf(node: Node | undefined): number | undefined {
  if (!node || !is(node, 'integer', 'float')) return undefined;
  const number = Number(node.text.replaceAll('_', '').replace(/^0(?=[0-7]+$)/, '0o'));
  return Number.isFinite(number) ? number : undefined;
}

export function literalsOf(file: ParsedFile): Pick<Outline, 'strings' | 'numbers' | 'patterns'> {
  const isJoin = (node?: Node) => !!node && is(node, 'binary_expression') && operatorOf(node) === '.';
  const texts = file.nodes.flatMap((node) => {
    if (isString(node)) return piecesOf(node).filter((piece) => typeof piece === 'string');
    return isJoin(node) && !isJoin(node.parent) ? (textsOf(node, file) ?? []) : [];
  });
  const [distinct, numbers] = [[...new Set(texts)], new Set(file.nodes.flatMap((node) => numberOf(node) ?? []))];
  return {
    strings: distinct.filter(({ length }) => length <= MAX.length).slice(0, MAX.strings),
    numbers: [...numbers].slice(0, MAX.numbers),
    patterns: distinct.flatMap((text) => patternOf(text) ?? []).slice(0, MAX.patterns),
  };
}
