import type { Score } from '../../../engine/report.ts';
import { Card, type Tone } from '../../pages/components.tsx';
import { Bar, Bars, capitalised, inWords, Line } from '../parts/bits.tsx';

type Totals = Pick<Score, 'total' | 'baseline'>;

export const toneOfScore = ({ total, baseline }: Totals): Tone =>
  total > baseline ? 'good' : total < baseline ? 'warn' : 'neutral';

export const ScoreBar = ({ total, baseline }: Totals) => (
  <Bar share={total / 100} mark={baseline / 100} tone={total < baseline ? 'warn' : 'accent'} />
);

export function ScoreCard({ score }: { score: Score }) {
  const rows = Object.entries(score.parts).map(([name, { value, weight, reason }]) => ({
    name: capitalised(inWords(name)),
    share: value,
    value: `${+(value * weight).toFixed(1)} / ${weight}`,
    note: <Line text={reason} />,
  }));
  if (rows.length === 0) return null;
  return (
    <Card id="score" title="Score">
      <p>
        <strong class="big">{score.total}</strong> <span class="muted">against the incumbent's {score.baseline}</span>
      </p>
      <ScoreBar {...score} />
      <Bars rows={rows} />
    </Card>
  );
}
