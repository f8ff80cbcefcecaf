import type { Settings } from '../../config/settings.ts';
import type { Reader, Transaction } from '../../store/store.ts';
import { candidateTopic, closeChallenge, IN_GATES } from '../close-challenge.ts';
import { enter } from '../reputation/ledger.ts';
import { bestUndefeated, type Defeat, decideTournament } from './decide.ts';
import { byMerit } from './entrants.ts';
import { readTournament, validatedIn, wouldEnter } from './state.ts';
import { setVeto, VETO_REASON } from './vetoes.ts';

/** Announced when a winner waits to be proposed. */
export const WINNERS_TOPIC = 'winners';

const DEFEATS: Record<Defeat, string> = {
  high_risk: VETO_REASON,
  lost_to_incumbent: 'Reviewers did not prefer it to the file as it is.',
  knocked_out: 'It lost to another candidate.',
};

interface Ending {
  step: 'end';
  winner: string | undefined;
  basis: 'reviewed' | 'unreviewed';
  out: Map<string, Defeat>;
}

type Step =
  | { step: 'wait' | 'stop_intake' }
  | { step: 'start'; entrants: string[] }
  | { step: 'veto'; candidateId: string; isVetoed: boolean }
  | Ending;

/** What is due for a challenge. It only reads, so that a timer may ask often. */
export async function dueStep(reader: Reader, settings: Settings, id: string): Promise<Step> {
  const { db, now } = reader;
  const { status, expires_at, house_agent } = await db
    .selectFrom('challenges')
    .select(['status', 'expires_at', 'house_agent'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  if (status === 'closed') return { step: 'wait' };
  const isExpired = expires_at <= now;
  if (status === 'open' && isExpired) return { step: 'stop_intake' };

  const candidates = await db
    .selectFrom('candidates')
    .select(['id', 'agent_id', 'status'])
    .where('challenge_id', '=', id)
    .execute();
  // One is `selected` this early only while the owner approves it, which either closes the challenge or is undone.
  if (candidates.some(({ status }) => IN_GATES.includes(status) || status === 'selected')) return { step: 'wait' };
  if (status === 'open') {
    if (house_agent) return { step: 'wait' };
    const agents = new Set(candidates.filter(({ status }) => status === 'validated').map(({ agent_id }) => agent_id));
    if (agents.size < settings.CONTRIB_REVIEW_MIN) return { step: 'wait' };
    const entrants = (await wouldEnter(reader, id)).map((entrant) => entrant.id);
    return entrants.length > 0 ? { step: 'start', entrants } : { step: 'wait' };
  }

  const started = await db
    .selectFrom('entrants')
    .select('candidate_id')
    .where('challenge_id', '=', id)
    .executeTakeFirst();
  if (!started) {
    if (!isExpired) return { step: 'wait' };
    const [best] = house_agent ? (await validatedIn(reader, id)).sort(byMerit) : await wouldEnter(reader, id);
    return { step: 'end', basis: 'unreviewed', winner: best?.id, out: new Map() };
  }
  const tournament = await readTournament(reader, settings, id);
  const { out, ...standing } = decideTournament(tournament);
  for (const { id: candidateId } of tournament.entrants) {
    const isVetoed = out.get(candidateId) === 'high_risk';
    const isDue = candidates.some(
      (each) => each.id === candidateId && each.status === (isVetoed ? 'reviewing' : 'out'),
    );
    if (isDue) return { step: 'veto', candidateId, isVetoed };
  }
  if (standing.status === 'decided') return { step: 'end', basis: 'reviewed', winner: standing.winner, out };
  return isExpired ? { step: 'end', basis: 'unreviewed', winner: bestUndefeated(tournament), out } : { step: 'wait' };
}

/** Starts, ends or expires a challenge's tournament, as far as that is due. Safe to call at any time. */
export async function settle(trx: Transaction, settings: Settings, id: string): Promise<void> {
  for (let due = await dueStep(trx, settings, id); due.step !== 'wait'; due = await dueStep(trx, settings, id)) {
    if (due.step === 'end') return end(trx, id, due);
    await trx.db
      .updateTable('challenges')
      .set({ status: 'reviewing' })
      .where('id', '=', id)
      .where('status', '=', 'open')
      .execute();
    if (due.step === 'start') await start(trx, id, due.entrants);
    if (due.step === 'veto') await setVeto(trx, due.candidateId, due.isVetoed);
  }
}

async function start({ db }: Transaction, challengeId: string, entrants: string[]): Promise<void> {
  await db
    .insertInto('entrants')
    .values(entrants.map((candidate_id) => ({ candidate_id, challenge_id: challengeId })))
    .execute();
  await db
    .updateTable('candidates')
    .set({ status: 'reviewing' })
    .where('id', 'in', entrants)
    .where('status', '=', 'validated')
    .execute();
}

async function end(trx: Transaction, challengeId: string, { winner, basis, out }: Ending): Promise<void> {
  const { db } = trx;
  const result = winner ? 'another candidate was selected' : 'the file stays as it is';
  const reason = `${basis === 'reviewed' ? 'The tournament ended' : 'The challenge expired'}, and ${result}.`;
  const ownReasons = new Map([...out].map(([id, defeat]) => [id, DEFEATS[defeat]]));
  await closeChallenge(trx, challengeId, { winner, reason, ownReasons });
  if (!winner) return;
  const selected = await db
    .updateTable('candidates')
    .set({ status: 'selected' })
    .where('id', '=', winner)
    .where('status', 'in', ['validated', 'reviewing'])
    .returning('agent_id')
    .executeTakeFirstOrThrow();
  await db.insertInto('selections').values({ candidate_id: winner, basis }).execute();
  await enter(trx, selected.agent_id, 'selected', winner);
  trx.announce(candidateTopic(winner));
  trx.announce(WINNERS_TOPIC);
}
