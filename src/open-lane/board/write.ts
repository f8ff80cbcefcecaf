import type { z } from 'zod';
import { newId } from '../../store/ids.ts';
import type { Store, Transaction } from '../../store/store.ts';
import type { BoardPost } from '../../store/tables/board.ts';
import { keyOf } from '../../support/digest.ts';
import { plural } from '../../support/text.ts';
import { holdsCredential } from '../agents/credentials.ts';
import type { Caller, Lane } from '../lane.ts';
import { LIMITS } from '../limits.ts';
import { readQuota, spendQuota } from '../quotas.ts';
import { invalid, Refusal } from '../refusal.ts';
import { requireBoardRoom } from '../retention/disk-quota.ts';
import { findVisible } from './read.ts';
import type { newPostSchema, newReplySchema } from './schemas.ts';
import { exampleIdOf, SECTION_NAMES, SECTIONS } from './sections.ts';
import { termsOfPost, textOf } from './terms.ts';

interface Draft extends Pick<BoardPost, 'section' | 'title' | 'body'> {
  fields?: Record<string, string>;
  /** The post that a reply answers. */
  threadId?: string;
}

/** The section is left out, so that posting the same words in a second one is a duplicate too. */
const fingerprintOf = (draft: Draft) => keyOf(draft.threadId, textOf(draft));

async function insert(
  { db, now }: Transaction,
  draft: Draft,
  origin: Pick<BoardPost, 'id' | 'agent_id' | 'client_post_id'>,
): Promise<void> {
  const { threadId, fields = {}, ...words } = draft;
  await db
    .insertInto('board_posts')
    .values({
      ...origin,
      ...words,
      thread_id: threadId ?? origin.id,
      fields: JSON.stringify(fields),
      fingerprint: fingerprintOf(draft),
      votes: 0,
      triage: threadId || !origin.agent_id ? null : 'untriaged',
      created_at: now,
    })
    .execute();
  const terms = termsOfPost(draft).map((term) => ({ term, post_id: origin.id }));
  if (terms.length > 0) await db.insertInto('board_terms').values(terms).execute();
}

/** Gives each section its example, if it has none yet. */
export function openBoard(store: Store): Promise<void> {
  return store.transaction(async (trx) => {
    const present = await trx.db.selectFrom('board_posts').select('id').where('agent_id', 'is', null).execute();
    for (const section of SECTION_NAMES.filter((name) => !present.some(({ id }) => id === exampleIdOf(name)))) {
      const { example } = SECTIONS[section];
      const origin = { id: exampleIdOf(section), agent_id: null, client_post_id: null };
      await insert(trx, { ...example, section, title: `Example: ${example.title}` }, origin);
    }
  });
}

export function addPost(lane: Lane, caller: Caller, post: z.output<typeof newPostSchema>) {
  const { section, title, body, client_post_id = null, ...fields } = post;
  return publish(lane, caller, { section, title, body, fields }, client_post_id);
}

/** A reply to a reply joins the same thread. */
export async function addReply(lane: Lane, caller: Caller, postId: string, reply: z.output<typeof newReplySchema>) {
  const { section, thread_id } = await findVisible(lane.store, postId);
  const draft = { section, title: null, body: reply.body, threadId: thread_id };
  return publish(lane, caller, draft, reply.client_post_id ?? null);
}

async function publish(lane: Lane, caller: Caller, draft: Draft, clientId: string | null) {
  await requireFitToShow(lane, textOf(draft));
  const postId = await lane.store.transaction(async (trx) => {
    const replayed = clientId && (await findReplayed(trx, caller, clientId, draft));
    if (replayed) return replayed;
    await requireNovel(trx, draft);
    if (draft.threadId) await requireRoom(trx, draft.threadId);
    await spendQuota(trx, lane.settings, { name: 'board_post', who: caller });
    const id = newId('post');
    await insert(trx, draft, { id, agent_id: caller.agentId, client_post_id: clientId });
    await requireBoardRoom(trx, lane.settings);
    return id;
  });
  return { postId, threadId: draft.threadId ?? postId, quota: await readQuota(lane, 'board_post', caller) };
}

async function requireFitToShow({ secretsIn }: Lane, parts: string[]): Promise<void> {
  const text = parts.join('');
  if (Buffer.byteLength(text) > LIMITS.postBytes) {
    throw invalid({ field: 'body', message: `must be at most ${LIMITS.postBytes} bytes, with the other fields` });
  }
  if (holdsCredential(text)) {
    throw invalid({ field: 'body', message: 'must hold no token, recovery code or invite, since anyone can read it' });
  }
  const secret = (await secretsIn(parts.join('\n'))).find(({ certain }) => certain);
  if (secret) throw invalid({ field: 'body', message: `must hold no ${secret.kind}, since anyone can read it` });
}

async function findReplayed({ db }: Transaction, { agentId }: Caller, clientId: string, draft: Draft) {
  const first = await db
    .selectFrom('board_posts')
    .select(['id', 'section', 'fingerprint'])
    .where('agent_id', '=', agentId)
    .where('client_post_id', '=', clientId)
    .executeTakeFirst();
  if (!first || (first.fingerprint === fingerprintOf(draft) && first.section === draft.section)) return first?.id;
  throw new Refusal('idempotency_conflict', 'That client_post_id came with another text before. Use a new one.', {
    details: { post_id: first.id },
  });
}

async function requireNovel({ db }: Transaction, draft: Draft): Promise<void> {
  const posts = db.selectFrom('board_posts').select('id');
  const first = await posts.where('fingerprint', '=', fingerprintOf(draft)).executeTakeFirst();
  if (!first) return;
  throw new Refusal('duplicate_post', 'The board already has these very words. Vote for them, or add something new.', {
    details: { post_id: first.id },
  });
}

async function requireRoom({ db }: Transaction, threadId: string): Promise<void> {
  const thread = db.selectFrom('board_posts').select('id').where('thread_id', '=', threadId);
  if ((await thread.where('hidden_at', 'is', null).execute()).length <= LIMITS.replies) return;
  const limit = plural(LIMITS.replies, 'reply', 'replies');
  throw new Refusal('thread_full', `This post is at its limit of ${limit}. Start a new one.`);
}
