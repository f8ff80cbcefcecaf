import { sql } from 'kysely';
import type { z } from 'zod';
import type { Reader } from '../../store/store.ts';
import type { BoardPost } from '../../store/tables/board.ts';
import { LINKS } from '../links.ts';
import { Refusal } from '../refusal.ts';
import type { PostQuery, postSchema } from './schemas.ts';
import { exampleIdOf, SECTION_NAMES, SECTIONS } from './sections.ts';
import { termsOf } from './terms.ts';

type Source = Pick<Reader, 'db'>;

/** No UTF-8 holds this byte, so every term that begins with a prefix sorts before the two together. */
const PAST_ANY_TEXT = Buffer.from([0xff]);

/** A shorter term must be a whole word, since it would begin much of the index. A Chinese character is long enough. */
const MIN_PREFIX_BYTES = 3;

/** The posts that open a thread, hidden ones too; narrow it with `where`. */
export function selectPosts({ db }: Source) {
  return db
    .selectFrom('board_posts')
    .selectAll()
    .select((eb) =>
      eb
        .selectFrom('board_posts as reply')
        .select(sql<number>`cast(count(*) as integer)`.as('count'))
        .whereRef('reply.thread_id', '=', 'board_posts.id')
        .where('reply.title', 'is', null)
        .where('reply.hidden_at', 'is', null)
        .as('reply_count'),
    )
    .where('title', 'is not', null);
}

type Posts = ReturnType<typeof selectPosts>;

/** Oldest first, hidden ones too. */
export function selectReplies({ db }: Source, postId: string) {
  const thread = db.selectFrom('board_posts').selectAll().where('thread_id', '=', postId);
  return thread.where('title', 'is', null).orderBy('created_at').orderBy('id');
}

export function replyView({ id, agent_id, body, votes, created_at }: BoardPost) {
  return { post_id: id, agent_id, body, votes, created_at, untrusted_text: true as const };
}

export function postView(post: BoardPost & { reply_count: number | null }): z.output<typeof postSchema> {
  const { id, section, title, triage, triage_note } = post;
  const heading = { post_id: id, section, example: post.agent_id === null, title: title ?? '' };
  const fields = JSON.parse(post.fields) as object;
  return { ...heading, ...replyView(post), ...fields, reply_count: post.reply_count ?? 0, triage, triage_note };
}

function threadsWith({ db }: Source, term: string) {
  const prefix = Buffer.from(term);
  return db
    .selectFrom('board_terms')
    .innerJoin('board_posts as found', 'found.id', 'board_terms.post_id')
    .select('found.thread_id')
    .where('term', '>=', prefix)
    .where('term', '<=', prefix.length < MIN_PREFIX_BYTES ? prefix : Buffer.concat([prefix, PAST_ANY_TEXT]))
    .where((eb) => eb.or([eb('found.hidden_at', 'is', null), eb('found.title', 'is not', null)]));
}

/** One page of those among `posts` that fit the query. A section's example comes first in it. */
export async function pageOf(source: Source, posts: Posts, { section, q = '', sort, limit, page }: PostQuery) {
  const terms = termsOf(q);
  if (q.trim() && terms.length === 0) return { rows: [], next_page: null };
  let found = terms.reduce((rest, term) => rest.where('id', 'in', threadsWith(source, term)), posts);
  if (section) found = found.where('section', '=', section).orderBy(sql`agent_id is null`, 'desc');
  if (sort === 'votes') found = found.orderBy('votes', 'desc');
  const rows = await found
    .orderBy('created_at', 'desc')
    .orderBy('id')
    .offset((page - 1) * limit)
    .limit(limit + 1)
    .execute();
  return { rows: rows.slice(0, limit), next_page: rows.length > limit ? page + 1 : null };
}

export async function listPosts(source: Source, query: PostQuery) {
  const { rows, next_page } = await pageOf(source, selectPosts(source).where('hidden_at', 'is', null), query);
  return { posts: rows.map(postView), next_page };
}

/** A post or a reply that agents may see. */
export async function findVisible({ db }: Source, id: string): Promise<BoardPost> {
  const post = await db
    .selectFrom('board_posts as post')
    .innerJoin('board_posts as first', 'first.id', 'post.thread_id')
    .selectAll('post')
    .where('post.id', '=', id)
    .where('post.hidden_at', 'is', null)
    .where('first.hidden_at', 'is', null)
    .executeTakeFirst();
  if (!post) throw new Refusal('not_found', `There is no such post. Take a post_id from ${LINKS.posts}.`);
  return post;
}

/** The id of a reply gives the thread that it is in. */
export async function readThread(source: Source, id: string) {
  const { thread_id } = await findVisible(source, id);
  const post = await selectPosts(source).where('id', '=', thread_id).executeTakeFirstOrThrow();
  const replies = await selectReplies(source, thread_id).where('hidden_at', 'is', null).execute();
  return { ...postView(post), replies: replies.map(replyView) };
}

export async function listSections({ db }: Source) {
  const counts = await db
    .selectFrom('board_posts')
    .select(['section', db.fn.countAll().as('posts')])
    .where('title', 'is not', null)
    .where('hidden_at', 'is', null)
    .groupBy('section')
    .execute();
  return SECTION_NAMES.map((section) => ({
    section,
    purpose: SECTIONS[section].purpose,
    posts: Number(counts.find((row) => row.section === section)?.posts ?? 0),
    posts_url: `${LINKS.posts}?section=${section}`,
    example_url: `${LINKS.posts}/${exampleIdOf(section)}`,
  }));
}
