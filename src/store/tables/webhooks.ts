import type { Kysely } from 'kysely';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';

export interface Webhook {
  id: string;
  /** Null for one of the owner's. */
  agent_id: string | null;
  /** It may hold a secret of the receiver's, so it goes to no log. */
  url: string;
  secret: string;
  /** JSON: names of events, each of which may end in `*`. */
  events: string;
  /** Which addresses it may be sent to. Null until an admin enables it. */
  reach: 'public' | 'any' | null;
  created_at: string;
  last_tried_at: string | null;
  /** Null if the last try succeeded. */
  last_failure: string | null;
}

export async function createWebhooksTable({ schema }: Kysely<Database>): Promise<void> {
  await schema
    .createTable('webhooks')
    .addColumn('id', 'text', primaryKey)
    .addColumn('agent_id', 'text', (column) => column.unique().references('agents.id'))
    .addColumn('url', 'text', required)
    .addColumn('secret', 'text', required)
    .addColumn('events', 'text', required)
    .addColumn('reach', 'text')
    .addColumn('created_at', 'text', required)
    .addColumn('last_tried_at', 'text')
    .addColumn('last_failure', 'text')
    .execute();
}
