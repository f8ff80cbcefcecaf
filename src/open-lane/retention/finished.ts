import { sql } from 'kysely';
import { recordEvent } from '../../store/events.ts';
import type { Reader, Transaction } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';
import { purgeAnswer, purgeCandidate, purgeChallenge, purgeCommit, purgePost } from './purge.ts';

/** Of each kind in one transaction, so that other writers soon get their turn. */
const BATCH = 50;
/** An answer is stored before it is read, so until then it looks like a refused one. */
const READING_SECONDS = 60;

interface Finished {
  kind: 'candidates' | 'challenges' | 'reviews' | 'posts' | 'commits';
  at: string;
  purge(trx: Transaction): Promise<void>;
}

/** With `before`, only those whose challenge had closed by then. */
function finishedCandidates({ db }: Reader, before: string | undefined) {
  const challenge = sql`(select closed_at from challenges where challenges.id = candidates.challenge_id)`;
  const isBeingDecided = sql`exists (select 1 from promotions where subject_id = candidates.id
    and (holds is not null or undo is not null or status not in ('proposed', 'ci_failed', 'declined')))`;
  return (
    db
      .selectFrom('candidates')
      .select(['id', 'created_at as at'])
      // Worded as its own index is, and so that SQLite cannot prefer that of the status, which holds the purged too.
      .where(sql<boolean>`status || '' in ('rejected', 'out') and purged_at is null and not ${isBeingDecided}`)
      // One that is out by a veto comes back if the votes against it are dropped.
      .where(
        before
          ? sql<boolean>`created_at <= ${before} and ${challenge} <= ${before}`
          : sql<boolean>`(status = 'rejected' or ${challenge} is not null)`,
      )
      .orderBy('created_at')
      .limit(BATCH)
      .execute()
  );
}

function ended({ db }: Reader, table: 'challenges' | 'board_posts', column: 'closed_at' | 'hidden_at', by: string) {
  return db
    .selectFrom(table)
    .select(['id', sql.ref<string>(column).as('at')])
    .where(sql.ref(column), '<=', by)
    .where('purged_at', 'is', null)
    .orderBy(column)
    .limit(BATCH)
    .execute();
}

function as<Id>(
  kind: Finished['kind'],
  rows: { id: Id; at: string }[],
  purge: (trx: Transaction, id: Id) => Promise<void>,
): Finished[] {
  return rows.map(({ id, at }) => ({ kind, at, purge: (trx) => purge(trx, id) }));
}

export const oldestHiddenPosts = async (reader: Reader, before = reader.now): Promise<Finished[]> =>
  as('posts', await ended(reader, 'board_posts', 'hidden_at', before), purgePost);

/** The oldest work that nothing waits for; with `before`, only what had ended by then. */
export async function oldestFinished(reader: Reader, before?: string): Promise<Finished[]> {
  const { db, now } = reader;
  const answers = db
    .selectFrom('review_answers')
    .select(['id', 'at'])
    .where('challenge_id', 'is', null)
    .where('purged_at', 'is', null)
    .where('at', '<=', before ?? secondsAfter(now, -READING_SECONDS))
    .orderBy('at')
    .limit(BATCH);
  const commits = db
    .selectFrom('shared_commits')
    .select(['id', sql.ref<string>('unused_at').as('at')])
    .where('unused_at', '<=', before ?? now)
    .orderBy('unused_at')
    .limit(BATCH);
  return [
    ...as('commits', await commits.execute(), purgeCommit),
    ...as('candidates', await finishedCandidates(reader, before), purgeCandidate),
    ...as('challenges', await ended(reader, 'challenges', 'closed_at', before ?? now), purgeChallenge),
    ...as('reviews', await answers.execute(), purgeAnswer),
    ...(await oldestHiddenPosts(reader, before)),
  ]
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .slice(0, BATCH);
}

/** Purges in order until there `isEnough`, and says whether it purged anything. */
export async function purgeAll(
  trx: Transaction,
  work: Finished[],
  cause: 'age' | 'quota',
  isEnough = async () => false,
) {
  const counts = { candidates: 0, challenges: 0, reviews: 0, posts: 0, commits: 0 };
  for (const { kind, purge } of work) {
    await purge(trx);
    counts[kind]++;
    if (await isEnough()) break;
  }
  if (work.length > 0) await recordEvent(trx, 'contrib.gc.purged', { cause, ...counts });
  return work.length > 0;
}
