import { recordEvent } from '../../store/events.ts';
import type { Reader, Store } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';

const WEEK_SECONDS = 7 * 86_400;
const TOP_POSTS = 10;

async function digestOf({ db }: Pick<Reader, 'db'>, since: string, until: string) {
  const shown = db.selectFrom('board_posts').where('hidden_at', 'is', null).where('agent_id', 'is not', null);
  const recent = shown.where('created_at', '>', since).where('created_at', '<=', until);
  const posts = recent.where('title', 'is not', null);
  const counted = db.fn.countAll().as('count');
  const count = async (rows: typeof shown) => Number((await rows.select(counted).executeTakeFirstOrThrow()).count);
  const sections = await posts.select(['section', counted]).groupBy('section').orderBy('section').execute();
  return {
    since,
    until,
    posts: await count(posts),
    replies: await count(recent.where('title', 'is', null)),
    /** Of any age. */
    untriaged: await count(shown.where('triage', '=', 'untriaged')),
    sections: sections.map(({ section, count }) => ({ section, posts: Number(count) })),
    top_posts: await posts
      .select(['id as post_id', 'section', 'title', 'agent_id', 'votes', 'triage'])
      .orderBy('votes', 'desc')
      .orderBy('created_at')
      .limit(TOP_POSTS)
      .execute(),
  };
}

/** The last seven days. */
export function boardDigest(store: Store) {
  const now = store.now();
  return digestOf(store, secondsAfter(now, -WEEK_SECONDS), now);
}

/** The latest Monday, at midnight in UTC. */
function startOfWeek(time: string): string {
  const daysSinceMonday = (new Date(time).getUTCDay() + 6) % 7;
  return secondsAfter(time.slice(0, 10), -daysSinceMonday * 86_400);
}

/** Once a week has ended, one process sends what was written since the last digest, unless that is nothing. */
export function sendDueDigest(store: Store): Promise<void> {
  return store.transaction(async (trx) => {
    const until = startOfWeek(trx.now);
    const sent = trx.db.selectFrom('board_digests').select('until');
    const last = await sent.orderBy('until', 'desc').limit(1).executeTakeFirst();
    if (last && last.until >= until) return;
    await trx.db.insertInto('board_digests').values({ until }).execute();
    const digest = await digestOf(trx, last?.until ?? secondsAfter(until, -WEEK_SECONDS), until);
    if (digest.posts + digest.replies > 0) await recordEvent(trx, 'board.digest', digest);
  });
}
