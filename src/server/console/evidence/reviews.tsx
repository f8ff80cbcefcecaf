import { INCUMBENT } from '../../../open-lane/tournament/match.ts';
import type { TournamentRecord } from '../../../open-lane/tournament/record.ts';
import { plural } from '../../../support/text.ts';
import { Badge, Card, Written } from '../../pages/components.tsx';
import { AgentLink, Bars, capitalised, IdLink, inWords, Status } from '../parts/bits.tsx';

type Props = Pick<TournamentRecord, 'reviews' | 'means'>;

export function Reviews({ reviews, means }: Props) {
  if (!means) return null;
  const rows = Object.entries(means).map(([name, mean]) => ({
    name: capitalised(inWords(name)),
    share: mean / 10,
    value: mean.toFixed(1),
  }));
  return (
    <Card id="reviews" title="Reviews" aside={`means out of 10, from ${plural(reviews.length, 'blind review')}`} flush>
      <div class="card-body means">
        <Bars rows={rows} />
      </div>
      <ul class="items">
        {reviews.map(({ result, against, reviewer, score, regression_risk, reason }) => (
          <li>
            <div class="row small">
              <Status is={result} />
              <span>
                against {against === INCUMBENT ? 'the incumbent' : <IdLink id={against}>another candidate</IdLink>}, by{' '}
                <AgentLink id={reviewer} />
              </span>
              <span class="muted">scored {score}</span>
              {regression_risk !== 'low' && (
                <Badge tone={regression_risk === 'high' ? 'bad' : 'warn'}>{regression_risk} risk</Badge>
              )}
            </div>
            <p class="muted">
              <Written text={reason} />
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
