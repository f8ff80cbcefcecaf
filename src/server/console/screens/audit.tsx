import { listAudit } from '../../../admin/records.ts';
import { Card, Empty, Heading, Table } from '../../pages/components.tsx';
import { defineExport, defineView, optional, PAGED, type Screen, text } from '../define.ts';
import { IdLink, Line, utc } from '../parts/bits.tsx';
import { Field } from '../parts/forms.tsx';
import { Frame } from '../parts/frame.tsx';
import { Filters, Pager, WhyEmpty } from '../parts/lists.tsx';

const FILTERS = { actor: optional(text), action: optional(text) };

const list = defineExport({
  path: '/audit.csv',
  role: 'viewer',
  fields: FILTERS,
  columns: ['at', 'actor', 'action', 'subject', 'details'],
  read: ({ store }, request) => listAudit(store, request),
});

const shortened = (text: string) => (/^[0-9a-f]{40,}$/.test(text) ? text.slice(0, 8) : text);

const inBrief = (details: Record<string, unknown>) =>
  Object.entries(details)
    .filter(([, value]) => value !== null)
    .map(
      ([name, value]) =>
        `${name.replaceAll('_', ' ')}: ${typeof value === 'string' ? shortened(value) : JSON.stringify(value)}`,
    )
    .join(' · ');

const view = defineView({
  path: '/audit',
  role: 'viewer',
  fields: { ...PAGED, ...FILTERS },
  read: ({ store }, request) => listAudit(store, request),
  page: ({ rows, next }, { actor, action }) => (
    <Frame title="Audit log">
      <Heading title="Audit log" lead="Who did what and when, here, through the API or at the command line." />
      <Filters found={rows}>
        <Field name="actor" label="Who" value={actor} />
        <Field name="action" label="Action" value={action} />
      </Filters>
      <Card flush>
        <Table
          label="Entries of the audit log"
          rows={rows}
          empty={
            <Empty title="No entries">
              <WhyEmpty otherwise="No admin has done anything yet." />
            </Empty>
          }
          columns={[
            {
              head: 'When',
              cell: ({ at }) => (
                <time class="muted" datetime={at}>
                  {utc(at)}
                </time>
              ),
            },
            { head: 'Who', cell: (entry) => <Line text={entry.actor} max={60} /> },
            { head: 'Action', cell: (entry) => <code class="name">{entry.action}</code> },
            { head: 'Subject', cell: ({ subject }) => <IdLink id={shortened(subject)} /> },
            {
              head: 'Details',
              cell: ({ details }) => (
                <span class="muted details">
                  <Line text={inBrief(details)} />
                </span>
              ),
            },
          ]}
        />
      </Card>
      <Pager next={next} list={list} />
    </Frame>
  ),
});

export const auditScreen: Screen = { view, exports: [list] };
