import { listRuns } from '../../../admin/records.ts';
import { Card, Empty, Table } from '../../pages/components.tsx';
import { defineExport, defineView, PAGED, type Screen } from '../define.ts';
import { Commit, IdLink, Status, seconds, When } from '../parts/bits.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

const list = defineExport({
  path: '/runs.csv',
  role: 'viewer',
  columns: ['at', 'candidate_id', 'verdict', 'origin', 'duration_ms', 'base_commit'],
  read: ({ store }, request) => listRuns(store, request),
});

const view = defineView({
  path: '/runs',
  role: 'viewer',
  fields: PAGED,
  read: ({ store }, request) => listRuns(store, request),
  page: ({ rows, next }) => (
    <Frame title="Runs">
      <SectionHeading
        title="Runs"
        lead="Each time that a candidate went through the gates, with the tries that failed."
      />
      <Card flush>
        <Table
          label="List of runs"
          rows={rows}
          empty={<Empty title="No runs">The gates have judged nothing yet.</Empty>}
          columns={[
            { head: 'Candidate', cell: ({ candidate_id }) => <IdLink id={candidate_id} /> },
            { head: 'Verdict', cell: ({ verdict }) => <Status is={verdict} /> },
            { head: 'Origin', cell: ({ origin }) => origin ?? '–' },
            { head: 'Base', cell: ({ base_commit }) => <Commit id={base_commit} /> },
            { head: 'Took', numeric: true, cell: ({ duration_ms }) => seconds(duration_ms) },
            { head: 'Ended', numeric: true, cell: ({ at }) => <When at={at} /> },
          ]}
        />
      </Card>
      <Pager next={next} list={list} />
    </Frame>
  ),
});

export const runsScreen: Screen = { view, exports: [list] };
