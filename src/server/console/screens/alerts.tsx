import { z } from 'zod';
import { pageFrom, serialBefore } from '../../../admin/paging.ts';
import { acknowledgeAlert, listAlerts } from '../../../release/alerts.ts';
import { Card, Empty, Written } from '../../pages/components.tsx';
import { defineAction, defineView, found, PAGED, type Screen } from '../define.ts';
import { capitalised, IdLink, inWords, Line, Mark, When } from '../parts/bits.tsx';
import { Button } from '../parts/forms.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

const acknowledge = defineAction({
  path: '/alerts/:id/acknowledge',
  role: 'owner',
  fields: { id: z.coerce.number('must be a number').pipe(z.int32()) },
  run: async ({ store }, { id }, actor) => found(await acknowledgeAlert(store, id, actor), 'alert', String(id)),
  tell: () => ({ text: 'The alert is acknowledged.' }),
});

const view = defineView({
  path: '/alerts',
  role: 'viewer',
  fields: PAGED,
  read: async ({ store }, { after, limit }) =>
    pageFrom(await listAlerts(store, { before: serialBefore(after), limit: limit + 1 }), limit, ({ id }) => id),
  page: ({ rows, next }) => (
    <Frame title="Alerts">
      <SectionHeading
        title="Alerts"
        lead="What went wrong on the way to production. The queue shows each until it is acknowledged."
      />
      <Card flush>
        {rows.length === 0 && <Empty title="No alerts">Nothing has gone wrong.</Empty>}
        <ul class="items">
          {rows.map(({ id, kind, promotion_id, message, at, acknowledged_by }) => (
            <li class="entry">
              <Mark is={acknowledged_by ? 'acknowledged' : 'open'} tone={acknowledged_by ? 'neutral' : 'bad'} />
              <div>
                <strong>{capitalised(inWords(kind))}</strong>
                <p>
                  <Written text={message} />
                </p>
                <p class="muted small">
                  <IdLink id={promotion_id} /> · <When at={at} />{' '}
                  {acknowledged_by && <Line text={`· acknowledged by ${acknowledged_by}`} />}
                </p>
              </div>
              {!acknowledged_by && (
                <Button action={acknowledge} values={{ id: String(id) }} label="Acknowledge" look="small" />
              )}
            </li>
          ))}
        </ul>
      </Card>
      <Pager next={next} />
    </Frame>
  ),
});

export const alertsScreen: Screen = { view, actions: [acknowledge] };
