import { type PageRequest, pageFrom } from '../../../admin/paging.ts';
import { statusesOfCandidates } from '../../../admin/records.ts';
import { listPromotions } from '../../../release/view.ts';
import { Card, Empty, Table } from '../../pages/components.tsx';
import { type Desk, defineExport, defineView, PAGED, type Screen } from '../define.ts';
import { Commit, IdLink, Line, Status, shownStatus, When } from '../parts/bits.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

async function read({ store }: Desk, { after, limit }: PageRequest) {
  const promotions = await listPromotions(store, { before: after, limit: limit + 1 });
  const { rows, next } = pageFrom(promotions, limit, (row) => row.promotion_id);
  const statuses = await statusesOfCandidates(
    store,
    rows.map(({ subject_id }) => subject_id),
  );
  return { rows: rows.map((row) => ({ ...row, candidate_status: statuses.get(row.subject_id) ?? null })), next };
}

const list = defineExport({
  path: '/promotions.csv',
  role: 'viewer',
  columns: [
    'promotion_id',
    'created_at',
    'subject_id',
    'title',
    'author',
    'status',
    'commit',
    'decided_by',
    'reason',
    'candidate_status',
  ],
  read,
});

const view = defineView({
  path: '/promotions',
  role: 'viewer',
  fields: PAGED,
  read,
  page: ({ rows, next }) => (
    <Frame title="Promotions">
      <SectionHeading
        title="Promotions"
        lead="Changes on their way to production. Open one for its plots, or to roll it back."
      />
      <Card flush>
        <Table
          label="List of promotions"
          rows={rows}
          empty={<Empty title="No promotions">A change becomes one when it is proposed or approved.</Empty>}
          columns={[
            {
              head: 'Change',
              cell: ({ promotion_id, title }) => (
                <IdLink id={promotion_id}>
                  <Line text={title} />
                </IdLink>
              ),
            },
            {
              head: 'Status',
              cell: (row) => <Status is={shownStatus(row)} />,
            },
            { head: 'Author', cell: ({ author }) => <Line text={author} max={60} /> },
            {
              head: 'Decided by',
              cell: ({ status, decided_by }) => <Line text={(status !== 'proposed' && decided_by) || '–'} max={60} />,
            },
            { head: 'Commit', cell: ({ commit }) => (commit ? <Commit id={commit} /> : '–') },
            { head: 'Last step', numeric: true, cell: ({ updated_at }) => <When at={updated_at} /> },
          ]}
        />
      </Card>
      <Pager next={next} list={list} />
    </Frame>
  ),
});

export const promotionsScreen: Screen = { view, exports: [list] };
