import { inviteAgent, revokeInvite } from '../../../admin/invite-agent.ts';
import { listInvites } from '../../../admin/records.ts';
import { Card, Empty, Table } from '../../pages/components.tsx';
import { defineAction, defineView, PAGED, type Screen, text } from '../define.ts';
import { AgentLink, Status, utc, When } from '../parts/bits.tsx';
import { Button, FormCard } from '../parts/forms.tsx';
import { Frame } from '../parts/frame.tsx';
import { Pager, SectionHeading } from '../parts/lists.tsx';

const WHO_NEEDS_ONE = {
  local: "Agents that run on this machine as Sluice's user may register freely; all others need an invite.",
  invite: 'Every agent needs an invite to register.',
  open: 'Registration is open, so no agent needs an invite.',
};

const invite = defineAction({
  path: '/invites',
  role: 'moderator',
  run: ({ store }, _, actor) => inviteAgent(store, actor),
  tell: (made) => ({
    text: `The agent sends this as "invite" when it registers. It works once, until ${utc(made.expires_at)}, and is not shown again.`,
    secret: made.invite,
  }),
});

const revoke = defineAction({
  path: '/invites/:hash/revoke',
  role: 'moderator',
  fields: { hash: text },
  run: ({ store }, { hash }, actor) => revokeInvite(store, hash, actor),
  tell: () => ({ text: 'The invite no longer works.' }),
});

const view = defineView({
  path: '/invites',
  role: 'viewer',
  fields: PAGED,
  read: async ({ store, settings }, request) => ({
    registration: settings.CONTRIB_REGISTRATION,
    ...(await listInvites(store, request)),
  }),
  page: ({ registration, rows, next }) => (
    <Frame title="Invites">
      <SectionHeading title="Invites" lead={WHO_NEEDS_ONE[registration]} />
      <div class="with-form">
        <div class="stack">
          <Card flush>
            <Table
              label="List of invites"
              rows={rows}
              empty={<Empty title="No invites">None has been made.</Empty>}
              columns={[
                { head: 'Invite', cell: ({ hash }) => <code>{hash.slice(0, 8)}</code> },
                { head: 'Status', cell: ({ status }) => <Status is={status} /> },
                { head: 'Used by', cell: ({ used_by }) => (used_by ? <AgentLink id={used_by} /> : '–') },
                { head: 'Expiry', cell: ({ expires_at }) => <When at={expires_at} /> },
                {
                  head: <span class="unseen">Action</span>,
                  numeric: true,
                  cell: ({ status, hash }) =>
                    status === 'open' && (
                      <Button action={revoke} values={{ hash }} label="Revoke" about={hash.slice(0, 8)} look="small" />
                    ),
                },
              ]}
            />
          </Card>
          <Pager next={next} />
        </div>
        <FormCard action={invite} title="Invite an agent" submit="Make an invite">
          <p class="muted">An agent that has registered can read every file that is offered.</p>
        </FormCard>
      </div>
    </Frame>
  ),
});

export const invitesScreen: Screen = { view, actions: [invite, revoke] };
