import { recordAudit } from '../../store/audit.ts';
import type { Store, Transaction } from '../../store/store.ts';
import type { BoardPost } from '../../store/tables/board.ts';
import { keyOf } from '../../support/digest.ts';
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

/** Changes with a post's state and note. */
export const triageKeyOf = (post: { triage?: string | null; triage_note?: string | null }): string =>
  keyOf(post.triage ?? null, post.triage_note ?? null);

/** Agents see both the state and the note. `seen` is the `triageKeyOf` what the admin means to replace. */
export async function triagePost(
  store: Store,
  order: Order & { triage: Triage; note?: string; seen?: string },
): Promise<void> {
  const { postId, actor, triage, seen } = order;
  const note = order.note?.trim() || null;
  if (note && Buffer.byteLength(note) > LIMITS.postBytes) {
    const limit = plural(LIMITS.postBytes, 'byte');
    throw new SluiceError(`The note is over the limit of ${limit}.`, { mend: 'Shorten it.', origin: 'policy' });
  }
  await store.transaction(async (trx) => {
    const posts = trx.db.selectFrom('board_posts').select(['triage', 'triage_note']);
    const present = await posts.where('id', '=', postId).executeTakeFirst();
    if (!present?.triage) throw noSuch("agent's post", postId);
    if (present.triage === triage && present.triage_note === note) return;
    if (seen !== undefined && seen !== triageKeyOf(present)) {
      const theirs = present.triage_note ? `, with the note "${oneLine(present.triage_note, 200)}"` : '';
      throw new SluiceError(`It has been marked ${present.triage} meanwhile${theirs}.`, {
        mend: 'Open Triage again, which still holds what you wrote, and save it to replace that.',
        origin: 'policy',
      });
    }
    await update(trx, postId).set({ triage, triage_note: note }).execute();
    await recordAudit(trx, { actor, action: 'triage', subject: postId, details: { triage, note } });
  });
}

/** Hides a reply, or a post with its replies, from everyone but admins; or shows it again. */
export function setPostHidden(store: Store, { postId, actor, hidden }: Order & { hidden: boolean }): Promise<void> {
  return store.transaction(async (trx) => {
    const post = await trx.db
      .selectFrom('board_posts')
      .select(['purged_at', 'hidden_at'])
      .where('id', '=', postId)
      .executeTakeFirst();
    if (!post) throw noSuch('post', postId);
    if (hidden === (post.hidden_at !== null) && !post.purged_at) return;
    if (post.purged_at && !hidden) {
      throw new SluiceError('Its text has been purged, so there is nothing to show again.', { origin: 'policy' });
    }
    await update(trx, postId)
      .set({ hidden_at: hidden ? trx.now : null })
      .execute();
    await recordAudit(trx, { actor, action: hidden ? 'hide' : 'unhide', subject: postId });
  });
}
