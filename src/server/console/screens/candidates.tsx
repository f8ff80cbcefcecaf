import type { Child } from 'hono/jsx';
import { listCandidates } from '../../../admin/records.ts';
import { titleOf } from '../../../open-lane/decisions/proposal.ts';
import { oneOf } from '../../../open-lane/schemas.ts';
import { CANDIDATE_STATUSES } from '../../../store/tables/candidates.ts';
import { Badge, Card, Empty, Table } from '../../pages/components.tsx';
import { defineExport, defineView, optional, PAGED, type Screen, text } from '../define.ts';
import { AgentLink, IdLink, Line, Status, When } from '../parts/bits.tsx';
import { Field } from '../parts/forms.tsx';
import { Frame } from '../parts/frame.tsx';
import { Filters, Pager, SectionHeading, WhyEmpty } from '../parts/lists.tsx';

const FILTERS = { status: optional(oneOf(CANDIDATE_STATUSES)), agent_id: optional(text), reject_code: optional(text) };

const list = defineExport({
  path: '/candidates.csv',
  role: 'viewer',
  fields: FILTERS,
  columns: [
    'candidate_id',
    'created_at',
    'agent_id',
    'challenge_id',
    'task_type',
    'path',
    'status',
    'reject_code',
    'score',
    'reason',
    'purged_at',
  ],
  read: ({ store }, request) => listCandidates(store, request),
});

export function CandidatesTable({
  rows,
  none,
}: {
  rows: Awaited<ReturnType<typeof listCandidates>>['rows'];
  none: Child;
}) {
  return (
    <Table
      label="List of candidates"
      rows={rows}
      empty={<Empty title="No candidates">{none}</Empty>}
      columns={[
        {
          head: 'Change',
          cell: (row) => (
            <IdLink id={row.candidate_id}>
              <Line text={titleOf(row)} />
            </IdLink>
          ),
        },
        {
          head: 'Status',
          cell: ({ status, reject_code, purged_at }) => (
            <span class="name">
              <Status is={status} /> {reject_code && <code>{reject_code}</code>} {purged_at && <Badge>purged</Badge>}
            </span>
          ),
        },
        { head: 'Agent', cell: ({ agent_id }) => <AgentLink id={agent_id} /> },
        { head: 'Score', numeric: true, cell: ({ score }) => score || '–' },
        { head: 'Sent', numeric: true, cell: ({ created_at }) => <When at={created_at} /> },
      ]}
    />
  );
}

const view = defineView({
  path: '/candidates',
  role: 'viewer',
  fields: { ...PAGED, ...FILTERS },
  read: ({ store }, request) => listCandidates(store, request),
  page: ({ rows, next }, { status, agent_id, reject_code }) => (
    <Frame title="Candidates">
      <SectionHeading title="Candidates" lead="Every answer to a challenge, the newest first." />
      <Filters found={rows}>
        <Field name="status" label="Status" options={['', ...CANDIDATE_STATUSES]} value={status} />
        <Field name="agent_id" label="Agent" value={agent_id} />
        <Field name="reject_code" label="Reject code" value={reject_code} />
      </Filters>
      <Card flush>
        <CandidatesTable rows={rows} none={<WhyEmpty otherwise="No agent has sent one yet." />} />
      </Card>
      <Pager next={next} list={list} />
    </Frame>
  ),
});

export const candidatesScreen: Screen = { view, exports: [list] };
