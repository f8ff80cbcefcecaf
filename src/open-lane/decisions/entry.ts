import { type Expression, sql } from 'kysely';
import type { Store } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { keyOf, sha256 } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { oneLine, someOf } from '../../support/text.ts';
import { recordOf, type TournamentRecord } from '../tournament/record.ts';

/** A candidate with all that a person needs to decide on it. */
export interface Entry {
  candidate: Candidate;
  challenge: Challenge;
  model: string | null;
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
  const [challenge, { model }, promotion] = await Promise.all([
    db.selectFrom('challenges').selectAll().where('id', '=', challenge_id).executeTakeFirstOrThrow(),
    db.selectFrom('agents').select('model').where('id', '=', agent_id).executeTakeFirstOrThrow(),
    db.selectFrom('promotions').selectAll().where('subject_id', '=', candidateId).executeTakeFirst(),
  ]);
  return { candidate, challenge, model, promotion, tournament: await recordOf(store, candidate) };
}

/** The candidate meant by its own id or its promotion's, or by the start of either, with or without the prefix. */
export async function findCandidateId({ db }: Store, given: string): Promise<string> {
  const [, kind, digits] = given.trim().match(/^(?:(cand|promo)_)?([0-9a-f]{4,64})$/) ?? [];
  const starts = (kind ? [kind] : ['cand', 'promo']).map((prefix) => `${prefix}_${digits}`);
  const beginsWith = (column: string, start: string): Expression<boolean> =>
    sql`substr(${sql.ref(column)}, 1, ${start.length}) = ${start}`;
  const matches = digits
    ? await db
        .selectFrom('candidates')
        .leftJoin('promotions', 'promotions.subject_id', 'candidates.id')
        .select('candidates.id')
        .where(({ or }) =>
          or(starts.flatMap((start) => ['candidates.id', 'promotions.id'].map((column) => beginsWith(column, start)))),
        )
        .execute()
    : [];
  const ids = matches.map(({ id }) => id);
  if (ids.length > 1) throw new SluiceError(`${given} could mean ${someOf(ids)}.`, { mend: 'Give more of the id.' });
  if (ids[0]) return ids[0];
  throw new SluiceError(`There is no candidate or promotion "${oneLine(given, 80)}".`, {
    mend: 'Give an id from `sluice queue`, or at least its first four digits.',
  });
}
