import type { Store } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { keyOf, sha256 } from '../../support/digest.ts';
import { recordOf, type TournamentRecord } from '../tournament/record.ts';

/** A candidate with all that a person needs to decide on it. */
export interface Entry {
  candidate: Candidate;
  challenge: Challenge;
  model: string | null;
  /** A ban does not drop a candidate that has been selected already. */
  isAuthorBanned: boolean;
  promotion: Promotion | undefined;
  tournament: TournamentRecord;
}

export const contentOf = ({ candidate }: Entry): string =>
  keyOf(sha256(candidate.content), sha256(candidate.tests ?? ''));

export async function readEntry(store: Store, candidateId: string): Promise<Entry> {
  const { db } = store;
  const candidate = await db
    .selectFrom('candidates')
    .selectAll()
    .where('id', '=', candidateId)
    .executeTakeFirstOrThrow();
  const { challenge_id, agent_id } = candidate;
  const [challenge, { model, banned_at }, promotion] = await Promise.all([
    db.selectFrom('challenges').selectAll().where('id', '=', challenge_id).executeTakeFirstOrThrow(),
    db.selectFrom('agents').select(['model', 'banned_at']).where('id', '=', agent_id).executeTakeFirstOrThrow(),
    db.selectFrom('promotions').selectAll().where('subject_id', '=', candidateId).executeTakeFirst(),
  ]);
  const tournament = await recordOf(store, candidate);
  return { candidate, challenge, model, isAuthorBanned: banned_at !== null, promotion, tournament };
}
