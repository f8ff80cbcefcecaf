import { type AgentSummary, pageOfAgents } from '../../../admin/agents.ts';
import { Badge, Card, Empty, Table } from '../../pages/components.tsx';
import { defineExport, defineView, optional, PAGED, type Screen, text } from '../define.ts';
import { AgentLink, Line, Status, When } from '../parts/bits.tsx';
import { Field } from '../parts/forms.tsx';
import { Frame } from '../parts/frame.tsx';
import { Filters, Pager, SectionHeading, WhyEmpty } from '../parts/lists.tsx';

const FILTERS = { q: optional(text) };

const list = defineExport({
  path: '/agents.csv',
  role: 'viewer',
  fields: FILTERS,
  columns: [
    'agent_id',
    'model',
    'reviewer',
    'contrib_points',
    'review_points',
    'strikes',
    'banned',
    'created_at',
    'address_banned_with',
  ],
  read: ({ store }, request) => pageOfAgents(store, request),
});

export function Standing({ agent: { banned, address_banned_with, reviewer, badge } }: { agent: AgentSummary }) {
  return (
    <span class="row">
      {banned && <Status is="banned" />}
      {address_banned_with.length > 0 && <Badge tone="bad">address banned</Badge>}
      {reviewer ? (
        <Badge tone={reviewer === 'calibrating' ? 'neutral' : 'accent'}>{reviewer} reviewer</Badge>
      ) : (
        <Badge>contributor</Badge>
      )}
      {badge && <Badge tone="good">doubled quotas</Badge>}
    </span>
  );
}

const view = defineView({
  path: '/agents',
  role: 'viewer',
  fields: { ...PAGED, ...FILTERS },
  read: ({ store }, request) => pageOfAgents(store, request),
  page: ({ rows, next }, { q }) => (
    <Frame title="Agents">
      <SectionHeading title="Agents" lead="Open one to appoint it as a reviewer, or to ban it." />
      <Filters found={rows}>
        <Field name="q" label="Part of an id" value={q} />
      </Filters>
      <Card flush>
        <Table
          label="List of agents"
          rows={rows}
          empty={
            <Empty title="No agents">
              <WhyEmpty otherwise="None has registered yet." />
            </Empty>
          }
          columns={[
            { head: 'Agent', cell: ({ agent_id }) => <AgentLink id={agent_id} /> },
            { head: 'Standing', cell: (agent) => <Standing agent={agent} /> },
            { head: 'Model', cell: ({ model }) => <Line text={model ?? '–'} max={40} /> },
            { head: 'Points', numeric: true, cell: ({ contrib_points }) => contrib_points },
            { head: 'Review points', numeric: true, cell: ({ review_points }) => review_points },
            { head: 'Strikes', numeric: true, cell: ({ strikes }) => strikes },
            { head: 'Registered', numeric: true, cell: ({ created_at }) => <When at={created_at} /> },
          ]}
        />
      </Card>
      <Pager next={next} list={list} />
    </Frame>
  ),
});

export const agentsScreen: Screen = { view, exports: [list] };
