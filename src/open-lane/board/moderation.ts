import { recordAudit } from '../../store/audit.ts';
import type { Store, Transaction } from '../../store/store.ts';
import type { BoardPost } from '../../store/tables/board.ts';
import { SluiceError } from '../../support/errors.ts';
import { oneLine, plural } from '../../support/text.ts';
import { LIMITS } from '../limits.ts';
import { pageOf, postView, replyView, selectPosts, selectReplies } from './read.ts';
import type { PostQuery, Triage } from './schemas.ts';

interface Order {
  postId: string;
  actor: string;
}

const isHidden = ({ hidden_at }: BoardPost) => ({ hidden: hidden_at !== null });

/** Posts with their replies, hidden ones too. A hidden post has been dealt with, so a `triage` leaves it out. */
export async function postsForAdmin(store: Store, { triage, ...query }: PostQuery & { triage?: Triage }) {
  const all = selectPosts(store);
  const wanted = triage ? all.where('triage', '=', triage).where('hidden_at', 'is', null) : all;
  const { rows, next_page } = await pageOf(store, wanted, query);
  const posts = rows.map(async (post) => {
    const replies = await selectReplies(store, post.id).execute();
    return {
      ...postView(post),
      ...isHidden(post),
      replies: replies.map((reply) => ({ ...replyView(reply), ...isHidden(reply) })),
    };
  });
  return { posts: await Promise.all(posts), next_page };
}

const update = ({ db }: Transaction, postId: string) => db.updateTable('board_posts').where('id', '=', postId);

const noSuch = (what: string, postId: string) =>
  new SluiceError(`The board has no ${what} "${oneLine(postId, 80)}".`, {
    mend: 'Give a post_id from its list.',
    origin: 'policy',
  });

/** Agents see both the state and the note. */
export async function triagePost(store: Store, order: Order & { triage: Triage; note?: string }): Promise<void> {
  const { postId, actor, triage } = order;
  const note = order.note?.trim() || null;
  if (note && Buffer.byteLength(note) > LIMITS.postBytes) {
    const limit = plural(LIMITS.postBytes, 'byte');
    throw new SluiceError(`The note is over the limit of ${limit}.`, { mend: 'Shorten it.', origin: 'policy' });
  }
  await store.transaction(async (trx) => {
    const change = update(trx, postId).where('triage', 'is not', null).set({ triage, triage_note: note });
    if ((await change.executeTakeFirst()).numUpdatedRows === 0n) throw noSuch("agent's post", postId);
    await recordAudit(trx, { actor, action: 'triage', subject: postId, details: { triage, note } });
  });
}

/** Hides a reply, or a post with its replies, from everyone but admins; or shows it again. */
export function setPostHidden(store: Store, { postId, actor, hidden }: Order & { hidden: boolean }): Promise<void> {
  return store.transaction(async (trx) => {
    const post = await trx.db.selectFrom('board_posts').select('purged_at').where('id', '=', postId).executeTakeFirst();
    if (!post) throw noSuch('post', postId);
    if (post.purged_at && !hidden) {
      throw new SluiceError('Its text has been purged, so there is nothing to show again.', { origin: 'policy' });
    }
    await update(trx, postId)
      .set({ hidden_at: hidden ? trx.now : null })
      .execute();
    await recordAudit(trx, { actor, action: hidden ? 'hide' : 'unhide', subject: postId });
  });
}
