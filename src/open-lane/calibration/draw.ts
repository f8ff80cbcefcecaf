import { createHmac, randomInt } from 'node:crypto';
import type { Transaction } from '../../store/store.ts';
import type { ReviewTask } from '../../store/tables/tournaments.ts';
import { enter } from '../reputation/ledger.ts';
import type { Exhibit } from '../reviews/document.ts';
import type { Subject } from './subjects.ts';

const SOUND = 'sound';

interface Occasion {
  /** The real pair in whose place it is given. */
  instead: Exhibit | undefined;
  /** Keeps the ids of challenges that do not exist from being worked out. */
  key: string;
}

/** Takes a pair out of the stock. `subjects` are those of the base's tip, so a file that has changed has none. */
export async function drawCalibration(
  { db }: Transaction,
  subjects: Subject[],
  { instead, key }: Occasion,
): Promise<Exhibit | undefined> {
  const stock = (await db.selectFrom('calibration_pairs').select(['id', 'path', 'sha256']).execute()).flatMap((row) => {
    const subject = subjects.find(({ file, sha256 }) => file.path === row.path && sha256 === row.sha256);
    return subject ? { id: row.id, ...subject } : [];
  });
  const alike = stock.filter(
    ({ file }) => file.path === instead?.file.path && instead.sides.every(({ tests }) => !tests),
  );
  const choices = alike.length > 0 ? alike : stock;
  const chosen = choices[randomInt(choices.length || 1)];
  const pair =
    chosen && (await db.deleteFrom('calibration_pairs').where('id', '=', chosen.id).returningAll().executeTakeFirst());
  if (!chosen || !pair) return undefined;

  const decoy = `ch_${createHmac('sha256', key).update(`${pair.path}\0${pair.sha256}`).digest('hex').slice(0, 16)}`;
  const { challengeId, taskType } = instead && choices === alike ? instead : { ...chosen, challengeId: decoy };
  const sound = { is: SOUND, source: pair.sound.toString() };
  const defective = { is: 'defective', source: pair.defective.toString() };
  const sides: Exhibit['sides'] = randomInt(2) === 0 ? [sound, defective] : [defective, sound];
  return { kind: 'calibration', challengeId, pairKey: pair.id, file: chosen.file, taskType, sides };
}

/** `better` is null for a tie, and for a task that expired. */
export function markCalibration(trx: Transaction, task: Pick<ReviewTask, 'id' | 'reviewer_id'>, better: string | null) {
  return enter(trx, task.reviewer_id, better === SOUND ? 'calibration_right' : 'calibration_wrong', task.id);
}
