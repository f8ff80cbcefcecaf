import { surplusOver } from '../../support/lists.ts';
import type { Measurements } from '../languages/analysis.ts';
import type { Rating, Revision } from './revisions.ts';

type Counts = Measurements['functions'][number];

const MEANINGLESS =
  /^(?:[a-z]|[a-z]{1,2}\d+|([a-z])\1+|(?:tmp|temp|foo|bar|baz|qux|stuff|thing|var|val|obj)\d*|data\d+)$/i;

const isMeaningless = (name: string) => MEANINGLESS.test(name.replace(/[$_]/g, ''));

/**
 * A sum, so that adding small functions thins nothing out; and steeper than the measure itself, so that one long or
 * tangled function weighs more than the same code in parts.
 */
const burdenOf = (measure: keyof Counts) => (code: Measurements) =>
  code.functions.reduce((sum, shape) => sum + shape[measure] ** 1.5, 0);

/** `slack` keeps a trifle in a small function from counting as much as a real gain in a large one. */
const MEASURES = [
  { weight: 0.3, slack: 3, burden: burdenOf('nesting'), better: 'less nesting', worse: 'more nesting' },
  { weight: 0.3, slack: 8, burden: burdenOf('branches'), better: 'fewer branches', worse: 'more branches' },
  { weight: 0.25, slack: 20, burden: burdenOf('statements'), better: 'shorter functions', worse: 'more statements' },
  {
    weight: 0.15,
    slack: 4,
    burden: ({ names }: Measurements) => names.filter(isMeaningless).length,
    better: 'fewer meaningless names',
    worse: 'more meaningless names',
  },
];

/** What only one side has, so that a tidy-up counts the same in a long file as in a short one. */
function peculiarTo(side: Measurements[], other: Measurements[]): Measurements {
  const shapesOf = (files: Measurements[]) => files.flatMap(({ functions }) => functions);
  const namesOf = (files: Measurements[]) => files.flatMap(({ names }) => names);
  return {
    functions: shapesOf(side).filter(
      surplusOver(shapesOf(other), (each) => `${each.nesting} ${each.branches} ${each.statements}`),
    ),
    names: namesOf(side).filter(surplusOver(namesOf(other), String)),
  };
}

export function rateReadability(revisions: readonly Revision[]): Rating {
  const code = revisions.filter(({ before, after }) => before.measurements && after.measurements);
  if (code.length === 0) return { value: 0.5, reason: 'no code to compare' };
  const old = code.flatMap(({ before }) => before.measurements ?? []);
  const now = code.flatMap(({ after }) => after.measurements ?? []);
  const [gone, come] = [peculiarTo(old, now), peculiarTo(now, old)];

  const moves = MEASURES.map(({ weight, slack, burden, better, worse }) => {
    const [before, after] = [burden(gone), burden(come)];
    return { gain: (weight * (before - after)) / (Math.max(before, after) + slack), better, worse };
  });
  const words = moves
    .filter(({ gain }) => Math.abs(gain) >= 0.005)
    .sort((a, b) => b.gain - a.gain)
    .map(({ gain, better, worse }) => (gain > 0 ? better : worse));
  return {
    value: 0.5 + moves.reduce((sum, { gain }) => sum + gain, 0) / 2,
    reason: words.join(', ') || 'as the incumbent',
  };
}
