import type { Caller, Lane } from '../lane.ts';
import { readQuota, spendQuota } from '../quotas.ts';
import { requireBoardRoom } from '../retention/disk-quota.ts';
import { findVisible } from './read.ts';

/** Gives or takes back the caller's one vote for a post or a reply. Saying the same again changes and costs nothing. */
export async function setVote(lane: Lane, caller: Caller, postId: string, voted: boolean) {
  const votes = await lane.store.transaction(async (trx) => {
    const { db } = trx;
    const post = await findVisible(trx, postId);
    const vote = { post_id: post.id, agent_id: caller.agentId };
    const change = voted
      ? db
          .insertInto('board_votes')
          .values(vote)
          .onConflict((conflict) => conflict.doNothing())
          .returning('post_id')
      : db
          .deleteFrom('board_votes')
          .where((eb) => eb.and(vote))
          .returning('post_id');
    if (!(await change.executeTakeFirst())) return post.votes;

    if (voted) await requireBoardRoom(trx, lane.settings);
    await spendQuota(trx, lane.settings, { name: 'board_vote', who: caller });
    const counted = await db
      .updateTable('board_posts')
      .set((eb) => ({ votes: eb('votes', '+', voted ? 1 : -1) }))
      .where('id', '=', post.id)
      .returning('votes')
      .executeTakeFirstOrThrow();
    return counted.votes;
  });
  return { tally: { post_id: postId, voted, votes }, quota: await readQuota(lane, 'board_vote', caller) };
}
