import { pullRequestOf } from '../release/records.ts';
import type { Store } from '../store/store.ts';
import { secondsAfter } from '../support/clock.ts';

/** A commit is shared before the record that names it is written. */
const GRACE_SECONDS = 3600;
const BATCH = 500;

/** The commits of all work that was not declined. */
async function namedCommits({ db }: Store): Promise<(string | null | undefined)[]> {
  const tasks = await db
    .selectFrom('tasks')
    .leftJoin('promotions', 'promotions.subject_id', 'tasks.id')
    .select(['tip', 'base_commit'])
    .where('tasks.status', '!=', 'declined')
    .where((where) => where('promotions.status', 'is', null).or('promotions.status', '!=', 'declined'))
    .execute();
  const promotions = await db
    .selectFrom('promotions')
    .select(['promoted_commit', 'beta_commit', 'revert_commit', 'pull_request'])
    .where('status', '!=', 'declined')
    .execute();
  const edits = await db.selectFrom('decisions').select('commit_id').where('ended_at', 'is', null).execute();
  return [
    ...[...tasks, ...edits].flatMap((row) => Object.values(row)),
    ...promotions.flatMap(({ pull_request, ...own }) => [
      ...Object.values(own),
      pullRequestOf({ pull_request })?.commit,
    ]),
  ];
}

/** Marks the commits kept for other clones that nothing needs any more. From then on they are finished work. */
export async function markUnusedCommits(store: Store): Promise<void> {
  const before = secondsAfter(store.now(), -GRACE_SECONDS);
  const kept = store.db.selectFrom('shared_commits').select(['id', 'needs', 'shared_at']);
  const commits = await kept.where('unused_at', 'is', null).execute();
  if (commits.length === 0) return;
  const recent = commits.filter(({ shared_at }) => shared_at !== null && shared_at > before).map(({ id }) => id);
  const used = new Set([...recent, ...(await namedCommits(store))]);
  const needs = new Map(commits.map((commit) => [commit.id, commit.needs]));
  // A set's loop also visits what is added to it, so this follows each chain to its end.
  for (const id of used) used.add(needs.get(id ?? ''));
  const unused = commits.flatMap(({ id }) => (used.has(id) ? [] : id)).slice(0, BATCH);
  if (unused.length === 0) return;
  await store.transaction(({ db, now }) =>
    db
      .updateTable('shared_commits')
      .set({ unused_at: now })
      .where('id', 'in', unused)
      .where((where) => where('shared_at', 'is', null).or('shared_at', '<=', before))
      .execute(),
  );
}
