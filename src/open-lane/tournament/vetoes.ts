import type { Reader, Transaction } from '../../store/store.ts';
import { announceOut, candidateTopic, OUT_COLUMNS } from '../close-challenge.ts';

export const VETO_REASON = 'Too many reviewers called its risk of regression high.';

/**
 * The ids of entrants that are `out` by a veto while their tournament runs. Such a one stays in the reckoning, since it
 * is back in if the votes against it are dropped.
 */
export const vetoedEntrants = ({ db }: Pick<Reader, 'db'>) =>
  db
    .selectFrom('candidates as vetoed')
    .select('vetoed.id')
    .where('vetoed.challenge_id', 'in', db.selectFrom('challenges').select('id').where('status', '=', 'reviewing'))
    .where('vetoed.status', '=', 'out')
    .where('vetoed.reason', '=', VETO_REASON);

export async function setVeto(trx: Transaction, id: string, isVetoed: boolean): Promise<void> {
  const changed = await trx.db
    .updateTable('candidates')
    .set(isVetoed ? { status: 'out', reason: VETO_REASON } : { status: 'reviewing', reason: null })
    .where('id', '=', id)
    .where('status', '=', isVetoed ? 'reviewing' : 'out')
    .returning(OUT_COLUMNS)
    .execute();
  if (isVetoed) await announceOut(trx, changed);
  else trx.announce(candidateTopic(id));
}
