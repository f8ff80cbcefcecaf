import { z } from 'zod';
import { offsetOf } from '../../../admin/paging.ts';
import { queueTask } from '../../../task-lane/add.ts';
import { listTasks } from '../../../task-lane/view.ts';
import { Card, Empty, Heading, Table } from '../../pages/components.tsx';
import { defineAction, defineView, PAGED, type Screen, text } from '../define.ts';
import { IdLink, Line, number, Status, When } from '../parts/bits.tsx';
import { Field, FormCard } from '../parts/forms.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager } from '../parts/lists.tsx';

/** A form has one rule on each line. People number them, or put dashes before them. */
const rulesByLine = text.transform((lines) =>
  lines.split('\n').flatMap((line) => line.replace(/^\s*([-*•]|\d+[.)])\s/, '').trim() || []),
);

const anything = z.unknown().optional();

const add = defineAction({
  path: '/tasks',
  role: 'owner',
  fields: { title: anything, description: anything, rules: z.union([rulesByLine, anything]) },
  run: async ({ release }, story, actor) => ({ task_id: await queueTask(release, { story, actor }) }),
  tell: ({ task_id }) => ({ text: 'The task is queued.', path: `/tasks/${task_id}` }),
});

const view = defineView({
  path: '/tasks',
  role: 'viewer',
  fields: PAGED,
  async read({ store }, { after, limit }) {
    const offset = offsetOf(after);
    const rows = await listTasks(store, { offset, limit: limit + 1 });
    return { rows: rows.slice(0, limit), next: rows.length > limit ? String(offset + limit) : null };
  },
  page: ({ rows, next }) => (
    <Frame title="Tasks">
      <Heading title="Tasks" lead="Dev writes the change. QA and SecOps check it, and then it waits for you." />
      <div class="with-form">
        <div class="stack">
          <Card flush>
            <Table
              label="List of tasks"
              rows={rows}
              empty={<Empty title="No tasks">Add one here, or with sluice run.</Empty>}
              columns={[
                {
                  head: 'Task',
                  cell: ({ id, title }) => (
                    <IdLink id={id}>
                      <Line text={title} />
                    </IdLink>
                  ),
                },
                {
                  head: 'Status',
                  cell: ({ status, activity }) => (
                    <Status is={activity && activity !== 'running' ? activity : status} />
                  ),
                },
                { head: 'Corrections', numeric: true, cell: ({ corrections }) => corrections },
                { head: 'Tokens', numeric: true, cell: ({ tokens }) => number(tokens) },
                { head: 'Added', numeric: true, cell: ({ created_at }) => <When at={created_at} /> },
              ]}
            />
          </Card>
          <Pager next={next} />
        </div>
        <FormCard action={add} title="Add a task" submit="Queue the task">
          <Field name="title" label="Title" required />
          <Field name="description" label="Description" lines={3} />
          <Field name="rules" label="Rules" hint="One on each line. QA asks for a test of each." lines={5} required />
        </FormCard>
      </div>
    </Frame>
  ),
});

export const tasksScreen: Screen = { view, actions: [add] };
