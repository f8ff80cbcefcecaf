import { MASK } from '../../engine/secrets.ts';
import { mistake } from '../agents/refusals.ts';

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** A mask in `old` stands for any flagged literal. Line endings do not matter in `old`, and `new` takes the file's. */
export function replaceOnce(text: string, edit: { old: string; new: string }, flagged: readonly string[]): string {
  const anySecret = `(?:${[MASK, ...flagged.toSorted((a, b) => b.length - a.length)].map(escaped).join('|')})`;
  const pieces = edit.old.split(MASK).map((piece) => escaped(piece).replace(/\r?\n/g, '\\r?\\n'));
  const [match, another] = text.matchAll(new RegExp(pieces.join(anySecret), 'g'));
  if (!match) throw mistake('`old` does not occur in the file. Read the file, and copy the text exactly.');
  if (another) throw mistake('`old` occurs more than once. Give more of the text around it.');
  const ending = /\r?\n/.exec(text.slice(match.index))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? '\n';
  return text.slice(0, match.index) + edit.new.replace(/\r?\n/g, ending) + text.slice(match.index + match[0].length);
}
