import { printable } from '../../support/text.ts';
import { wrap } from '../layout.ts';
import type { Look } from '../output.ts';

/** A part with no lines has no heading either. */
export const partsIn =
  (look: Look) =>
  (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [look.bold(heading), ...lines] : [];

/** Behind a bar, so that an agent's words cannot pass for Sluice's. */
export function explanationLines(explanation: string | null, look: Look): string[] {
  const lines = explanation?.trim() ? explanation.trim().split(/\r?\n/) : [];
  return lines.flatMap((line) => wrap(line, look, 4)).map((line) => `  ${look.dim('│')} ${line}`.trimEnd());
}

/** Nothing is cut: what is approved must be what was seen. */
export function diffLines(diff: string | null, look: Look): string[] {
  const paints: Record<string, (text: string) => string> = { '+': look.green, '-': look.red, '@': look.cyan };
  const lines = diff ? printable(diff).trimEnd().split('\n') : [];
  return lines.map((line) => `  ${paints[line.charAt(0)]?.(line) ?? line}`);
}
