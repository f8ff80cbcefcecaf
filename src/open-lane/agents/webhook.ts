import { z } from 'zod';
import { AGENTS_EVENTS } from '../../store/event-names.ts';
import { insertWebhook, webhookUrlSchema } from '../../store/outbox.ts';
import type { Webhook } from '../../store/tables/webhooks.ts';
import type { Caller, Lane } from '../lane.ts';
import { Refusal } from '../refusal.ts';
import { requireDiskRoom } from '../retention/disk-quota.ts';

const CANDIDATE = ['candidate_id', 'challenge_id', 'agent_id'];
const VERDICT = [...CANDIDATE, 'verdict', 'reject_code'];
const DECISION = ['subject_id'];

// Field by field, like the author's view: a run's duration could carry private text out of the sandbox, and a review's
// kind or challenge would tell a calibration pair from a real one.
const SHOWN: Record<string, string[] | undefined> = {
  'contrib.challenge.issued': ['challenge_id', 'agent_id', 'path', 'task_type'],
  'contrib.candidate.received': [...CANDIDATE, 'path'],
  'contrib.candidate.validated': VERDICT,
  'contrib.candidate.rejected': VERDICT,
  'contrib.candidate.out': [...CANDIDATE, 'reason'],
  'contrib.gc.expired': CANDIDATE,
  'contrib.review.parsed': ['review_id', 'agent_id'],
  'contrib.review.rejected': ['agent_id', 'places'],
  'contrib.promotion.beta': DECISION,
  'contrib.promotion.declined': DECISION,
  'contrib.promoted': DECISION,
  'contrib.rolled_back': DECISION,
} satisfies Record<(typeof AGENTS_EVENTS)[number], string[]>;

/** What an agent may be told of one of its own events. */
export function agentsViewOfEvent(name: string, data: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries((SHOWN[name] ?? []).map((field) => [field, data[field]]));
}

export const webhookRequestSchema = z.object({
  url: webhookUrlSchema.refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'must hold no user name or password'),
});

const describe = ({ id, url, reach, last_tried_at, last_failure }: Webhook) => ({
  webhook_id: id,
  url,
  events: [...AGENTS_EVENTS],
  enabled: reach !== null,
  last_tried_at,
  last_failure,
});

/** A request replaces the one before under a new id, so an admin enables only the address that was shown. */
export function askForWebhook({ store, settings }: Lane, { agentId }: Caller, url: string) {
  return store.transaction(async (trx) => {
    await trx.db.deleteFrom('webhooks').where('agent_id', '=', agentId).execute();
    const webhook = await insertWebhook(trx, { agent_id: agentId, url, reach: null, events: [...AGENTS_EVENTS] });
    await requireDiskRoom(trx, settings);
    return { ...describe(webhook), secret: webhook.secret };
  });
}

export async function ownWebhook({ store }: Lane, { agentId }: Caller) {
  const webhook = await store.db.selectFrom('webhooks').selectAll().where('agent_id', '=', agentId).executeTakeFirst();
  if (!webhook) throw new Refusal('not_found', 'You have no webhook. Ask for one with POST on this path.');
  return describe(webhook);
}

export async function withdrawWebhook({ store }: Lane, { agentId }: Caller) {
  const { numDeletedRows } = await store.transaction(({ db }) =>
    db.deleteFrom('webhooks').where('agent_id', '=', agentId).executeTakeFirst(),
  );
  return { removed: numDeletedRows > 0n };
}
