import { CHALLENGE_TYPES } from '../../engine/challenges/types.ts';
import type { Store } from '../../store/store.ts';
import type { Edition } from '../files/catalogue.ts';
import { unpaused } from '../files/paused.ts';
import { type Offer, offersOf } from '../files/tip.ts';

/** A file that calibration pairs may be made of. */
export interface Subject extends Offer {
  sha256: string;
}

/** The files that are being handed out, and that have tests to confirm a defect with. */
export async function subjectsOf(store: Store, edition: Edition): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const file of await unpaused(store, edition.files)) {
    const offer = offersOf(file).find(
      (each) => CHALLENGE_TYPES[each.taskType].needs === 'tests' && edition.standingOf(each)?.status === 'qualified',
    );
    const sha256 = offer && (await edition.digestOf(file.path));
    if (offer && sha256) subjects.push({ ...offer, sha256 });
  }
  return subjects;
}
