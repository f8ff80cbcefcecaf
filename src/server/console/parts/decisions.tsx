import { type DecisionSummary, wordsOf } from '../../../release/decisions/record.ts';
import { Badge, Card, type Tone, Written } from '../../pages/components.tsx';
import { CONSOLE } from '../define.ts';
import { IdLink, Line, Mark, When } from './bits.tsx';

const TONES: Record<DecisionSummary['status'], Tone> = {
  waiting: 'accent',
  running: 'accent',
  done: 'good',
  already_done: 'good',
  failed: 'bad',
  refused: 'bad',
  withdrawn: 'neutral',
};

/** A page that lists these follows them while one has not ended. */
export const isAnyOpen = (decisions: DecisionSummary[]): boolean => decisions.some(({ ended_at }) => !ended_at);

export function DecisionItems({ decisions }: { decisions: DecisionSummary[] }) {
  return (
    <ul class="items">
      {decisions.map((decision) => {
        const { decision_id, subject, actor, status, reason, created_at } = decision;
        const { action, standing } = wordsOf(decision);
        return (
          <li class="entry">
            <Mark is={status} tone={TONES[status]} />
            <div>
              <div class="row">
                <span>
                  <strong>{action}</strong> <IdLink id={subject} />
                </span>
                <Badge tone={TONES[status]}>{standing}</Badge>
              </div>
              {reason && (
                <p class="small">
                  <Written text={reason} />
                </p>
              )}
              <p class="muted small">
                Decision {decision_id} · <Line text={actor} max={60} /> · <When at={created_at} />
              </p>
            </div>
          </li>
        );
      })}
    </ul>
  );
}

export function DecisionsCard({ decisions }: { decisions: DecisionSummary[] }) {
  if (decisions.length === 0) return null;
  return (
    <Card id="decisions" title="Decisions" aside={<a href={`${CONSOLE}/decisions`}>See all</a>} flush>
      <DecisionItems decisions={decisions} />
    </Card>
  );
}
