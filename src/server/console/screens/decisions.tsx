import { pageFrom, serialBefore } from '../../../admin/paging.ts';
import { listDecisions } from '../../../release/decisions/record.ts';
import { Card, Empty } from '../../pages/components.tsx';
import { defineView, PAGED, type Screen } from '../define.ts';
import { DecisionItems, isAnyOpen } from '../parts/decisions.tsx';
import { AT_REST_SECONDS, Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

const view = defineView({
  path: '/decisions',
  role: 'viewer',
  fields: PAGED,
  async read({ store }, { after, limit }) {
    const rows = await listDecisions(store, { before: serialBefore(after), limit: limit + 1 });
    return pageFrom(rows, limit, ({ decision_id }) => decision_id);
  },
  page: ({ rows, next }) => (
    <Frame title="Decisions" followSeconds={isAnyOpen(rows) ? 1 : AT_REST_SECONDS}>
      <SectionHeading title="Decisions" lead="What the owners have decided, and how each ended. The newest is first." />
      <Card flush>
        {rows.length === 0 && <Empty title="No decisions">Nothing has been approved or declined yet.</Empty>}
        <DecisionItems decisions={rows} />
      </Card>
      <Pager next={next} />
    </Frame>
  ),
});

export const decisionsScreen: Screen = { view };
