import { pageFrom } from '../../../admin/paging.ts';
import {
  enableWebhook,
  findWebhook,
  listWebhooks,
  removeWebhook,
  type WebhookSummary,
} from '../../../admin/webhooks.ts';
import { Refusal } from '../../../open-lane/refusal.ts';
import { Badge, Card, Empty, Written } from '../../pages/components.tsx';
import { defineAction, defineView, PAGED, type Screen, text } from '../define.ts';
import { AgentLink, Line, When } from '../parts/bits.tsx';
import { Button, Confirm } from '../parts/forms.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

const onAgentsWebhook = (verb: string, change: typeof removeWebhook, told: string) =>
  defineAction({
    path: `/webhooks/:id/${verb}`,
    role: 'moderator',
    fields: { id: text },
    async run({ store }, { id }, actor) {
      if ((await findWebhook(store, id)).agent_id) return change(store, { webhookId: id, actor });
      throw new Refusal('not_done', "That webhook is the owner's, and is changed with sluice webhooks.");
    },
    tell: () => ({ text: told }),
  });

const enable = onAgentsWebhook('enable', enableWebhook, "The webhook gets its agent's events from now on.");
const remove = onAgentsWebhook('remove', removeWebhook, 'The webhook is removed.');

function WebhookItem({ webhook_id: id, agent_id, address, events, enabled, created_at, last_failure }: WebhookSummary) {
  const whole = (
    <code>
      <Written text={address} />
    </code>
  );
  return (
    <li class="entry plain">
      <div>
        <p>
          {whole} <Badge tone={enabled ? 'good' : 'warn'}>{enabled ? 'enabled' : 'requested'}</Badge>
        </p>
        <p class="muted small">
          {agent_id ? <AgentLink id={agent_id} /> : "The owner's"} · <Line text={events.join(', ')} /> ·{' '}
          <When at={created_at} />
        </p>
        {last_failure && (
          <p class="muted small">
            <Line text={`The last delivery failed: ${last_failure}`} />
          </p>
        )}
      </div>
      {agent_id && (
        <div class="row">
          {!enabled && (
            <Confirm
              action={enable}
              values={{ id }}
              label="Enable"
              about={agent_id}
              look="small"
              question="Send events to this address?"
              answer="Enable it"
            >
              <p>{whole}</p>
              <p class="muted">
                This server will post {agent_id}'s own events there, as long as it is a public address.
              </p>
            </Confirm>
          )}
          <Button action={remove} values={{ id }} label="Remove" about={agent_id} look="small" />
        </div>
      )}
    </li>
  );
}

const view = defineView({
  path: '/webhooks',
  role: 'viewer',
  fields: PAGED,
  read: async ({ store }, { after, limit }) =>
    pageFrom(await listWebhooks(store, { after, limit: limit + 1 }), limit, ({ webhook_id }) => webhook_id),
  page: ({ rows, next }) => (
    <Frame title="Webhooks">
      <SectionHeading
        title="Webhooks"
        lead="An agent may ask for its own events. Nothing is sent until you enable its address."
      />
      <Card flush>
        {rows.length === 0 && <Empty title="No webhooks">No agent has asked for one.</Empty>}
        <ul class="items">
          {rows.map((webhook) => (
            <WebhookItem {...webhook} />
          ))}
        </ul>
      </Card>
      <Pager next={next} />
    </Frame>
  ),
});

export const webhooksScreen: Screen = { view, actions: [enable, remove] };
