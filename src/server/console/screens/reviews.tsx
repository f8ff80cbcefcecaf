import { listRawReviews } from '../../../admin/records.ts';
import { printable } from '../../../support/text.ts';
import { Badge, Card, Empty, Written } from '../../pages/components.tsx';
import { defineExport, defineView, PAGED, type Screen } from '../define.ts';
import { AgentLink, IdLink, Status, When } from '../parts/bits.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

type Answer = Awaited<ReturnType<typeof listRawReviews>>['rows'][number];

const list = defineExport({
  path: '/reviews.csv',
  role: 'viewer',
  columns: [
    'at',
    'agent_id',
    'outcome',
    'review_id',
    'kind',
    'side_a',
    'side_b',
    'better',
    'reason',
    'raw',
    'purged_at',
  ],
  read: ({ store }, request) => listRawReviews(store, request),
});

function Vote({ better, side_a, side_b }: Answer) {
  if (!side_a || !side_b) return null;
  const [first, second] = better === 'B' ? [side_b, side_a] : [side_a, side_b];
  return (
    <span class="muted">
      {better === 'TIE' ? 'ties' : 'prefers'} <IdLink id={first} /> {better === 'TIE' ? 'with' : 'to'}{' '}
      <IdLink id={second} />
    </span>
  );
}

const view = defineView({
  path: '/reviews',
  role: 'viewer',
  fields: PAGED,
  read: ({ store }, request) => listRawReviews(store, request),
  page: ({ rows, next }) => (
    <Frame title="Raw reviews">
      <SectionHeading title="Raw reviews" lead="Every answer to a pair as it arrived, the refused ones too." />
      <Card flush>
        {rows.length === 0 && <Empty title="No reviews">Reviewers get pairs once a tournament starts.</Empty>}
        <ul class="items">
          {rows.map((answer) => (
            <li>
              <div class="row apart">
                <span class="row">
                  <Status is={answer.outcome} />
                  {answer.kind === 'calibration' && <Badge>calibration</Badge>}
                  <AgentLink id={answer.agent_id} />
                  <Vote {...answer} />
                </span>
                <span class="muted small">
                  <When at={answer.at} />
                </span>
              </div>
              {answer.reason && <Written text={answer.reason} />}
              <details class="raw small">
                <summary class="muted">As it arrived</summary>
                {answer.purged_at ? (
                  <p>
                    Purged <When at={answer.purged_at} />.
                  </p>
                ) : (
                  <pre>{printable(answer.raw)}</pre>
                )}
              </details>
            </li>
          ))}
        </ul>
      </Card>
      <Pager next={next} list={list} />
    </Frame>
  ),
});

export const reviewsScreen: Screen = { view, exports: [list] };
