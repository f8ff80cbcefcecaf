import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { AGENTS_EVENTS } from './event-names.ts';
import { newId } from './ids.ts';
import type { Store, Transaction } from './store.ts';
import type { Webhook } from './tables/webhooks.ts';

/** Apart, so that agents' slow receivers never hold up the owner's. */
export const OUTBOXES = { owner: 'webhooks', agents: 'agent-webhooks' };

export const webhookUrlSchema = z
  .url({ protocol: /^https?$/, normalize: true, error: 'must be an http or https address' })
  .max(2000, 'must be at most 2,000 characters');

export function insertWebhook(
  { db, now }: Transaction,
  { events, ...fields }: Pick<Webhook, 'agent_id' | 'url' | 'reach'> & { events: string[] },
): Promise<Webhook> {
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  return db
    .insertInto('webhooks')
    .values({ id: newId('hook'), secret, events: JSON.stringify(events), created_at: now, ...fields })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** An agent does not choose, so its webhook also gets the events that are newer than it. */
export const eventsOf = ({ agent_id, events }: Pick<Webhook, 'agent_id' | 'events'>): string[] =>
  agent_id === null ? JSON.parse(events) : [...AGENTS_EVENTS];

export const namesEvent = (pattern: string, name: string): boolean =>
  pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : pattern === name;

/** The agent that an event names, or the author of the candidate that it is about. */
async function agentOf({ db }: Transaction, { agent_id, subject_id }: Record<string, unknown>): Promise<string> {
  if (typeof agent_id === 'string') return agent_id;
  if (typeof subject_id !== 'string') return '';
  const candidate = await db
    .selectFrom('candidates')
    .select('agent_id')
    .where('id', '=', subject_id)
    .executeTakeFirst();
  return candidate?.agent_id ?? '';
}

/** Adds a job for each enabled webhook that wants the event, in the event's own transaction. */
export async function addToOutbox(
  trx: Transaction,
  event: { id: number; name: string; data: Record<string, unknown> },
) {
  const agentId = await agentOf(trx, event.data);
  const webhooks = await trx.db
    .selectFrom('webhooks')
    .select(['id', 'agent_id', 'events'])
    .where('reach', 'is not', null)
    .where((eb) => eb('agent_id', 'is', null).or('agent_id', '=', agentId))
    .execute();
  for (const { id, agent_id, events } of webhooks) {
    if (!eventsOf({ agent_id, events }).some((pattern) => namesEvent(pattern, event.name))) continue;
    await trx.enqueue(agent_id === null ? OUTBOXES.owner : OUTBOXES.agents, `${id} ${event.id}`);
  }
}

/** What a job of an outbox is to deliver. Undefined once its webhook is removed, or its agent banned. */
export async function readDelivery({ db }: Store, subject: string) {
  const [webhookId = '', eventId] = subject.split(' ');
  const webhook = await db
    .selectFrom('webhooks')
    .leftJoin('agents', 'agents.id', 'webhooks.agent_id')
    .selectAll('webhooks')
    .where('webhooks.id', '=', webhookId)
    .where('agents.banned_at', 'is', null)
    .executeTakeFirst();
  const event = await db.selectFrom('events').selectAll().where('id', '=', Number(eventId)).executeTakeFirst();
  return webhook && event && { webhook, event: { ...event, data: JSON.parse(event.data) as Record<string, unknown> } };
}

export async function recordTry({ db, now }: Transaction, id: string, failure: string | undefined): Promise<void> {
  await db
    .updateTable('webhooks')
    .set({ last_tried_at: now, last_failure: failure ?? null })
    .where('id', '=', id)
    .execute();
}
