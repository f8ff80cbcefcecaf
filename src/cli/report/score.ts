import type { Score } from '../../engine/report.ts';
import { hang, wrap } from '../layout.ts';
import type { Look } from '../output.ts';

const NAME_WIDTH = 14;

/** "58, against the incumbent's 54" */
export const againstBaseline = ({ total, baseline }: Pick<Score, 'total' | 'baseline'>): string =>
  `${total}, against the incumbent's ${baseline}`;

export const partsOf = ({ parts }: Score) => Object.entries(parts).map(([name, part]) => ({ name, ...part }));

/** Nothing for a change that has no score. */
export function scoreLines(score: Score, look: Look): string[] {
  const lines = partsOf(score).flatMap(({ name, weight, value, reason }) => {
    const label = `  ${name.padEnd(NAME_WIDTH)} ${value.toFixed(2)} × ${String(weight).padStart(2)}  `;
    return hang(label, label.length, wrap(reason, look, label.length)).map(look.dim);
  });
  return lines.length > 0 ? [`${look.bold('Score')} ${againstBaseline(score)}`, ...lines] : [];
}
