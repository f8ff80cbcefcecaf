import { randomInt } from 'node:crypto';
import { calibrationPairs, canCalibrate } from '../../engine/challenges/calibration/pairs.ts';
import { newId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { seededRandom } from '../../support/random.ts';
import type { Catalogue, Edition } from '../files/catalogue.ts';
import { type Subject, subjectsOf } from './subjects.ts';

/** Each file costs a run of its mutants for every commit of the base. */
const FILES = 3;
const BATCH = 8;
/** A file whose pairs fail to come about this often in a row is left until the base moves. */
const TRIES = 3;

interface StockOptions {
  store: Store;
  catalogue: Catalogue;
  runnerIsOn(): Promise<boolean>;
}

/** Returns a function that tops up one file's pairs, and says whether there was anything to do. Callers share a run. */
export function calibrationStock({ store, catalogue, runnerIsOn }: StockOptions): () => Promise<boolean> {
  const failures = new WeakMap<Edition, Map<string, number>>();
  let running: Promise<boolean> | undefined;

  async function restock(): Promise<boolean> {
    const edition = (await isNeeded(store)) && (await runnerIsOn()) && (await catalogue.present());
    if (!edition) return false;
    await edition.warm();
    const failed = failures.get(edition) ?? new Map<string, number>();
    failures.set(edition, failed);
    const subjects = (await subjectsOf(store, edition)).filter(({ file }) => canCalibrate(file.path));
    const fertile = subjects.filter(({ file }) => (failed.get(file.path) ?? 0) < TRIES);
    const subject = await lowestStocked(store, await mostUseful(store, fertile));
    if (!subject) return false;

    const { file, sha256 } = subject;
    failed.set(file.path, (failed.get(file.path) ?? 0) + 1);
    const pairs = await calibrationPairs(edition.base, file, {
      count: BATCH,
      random: seededRandom(randomInt(2 ** 31)),
    });
    if (pairs.length === 0) return true;
    failed.delete(file.path);
    const rows = pairs.map(({ sound, defective }) => ({
      id: newId('pair'),
      path: file.path,
      sha256,
      sound: Buffer.from(sound),
      defective: Buffer.from(defective),
    }));
    await store.transaction(async ({ db }) => {
      await db
        .deleteFrom('calibration_pairs')
        .where(
          'sha256',
          'not in',
          subjects.map((each) => each.sha256),
        )
        .execute();
      await db.insertInto('calibration_pairs').values(rows).execute();
    });
    return true;
  }

  return () => {
    running ??= restock().finally(() => {
      running = undefined;
    });
    return running;
  };
}

async function isNeeded({ db }: Store): Promise<boolean> {
  const reviewers = db.selectFrom('agents').select('id').where('roles', 'like', '%"reviewer"%');
  return !!(await reviewers
    .where('appointed_at', 'is', null)
    .where('banned_at', 'is', null)
    .limit(1)
    .executeTakeFirst());
}

/** Files under review come first, since a pair of the same file passes best for a real one. */
async function mostUseful({ db }: Store, subjects: Subject[]): Promise<Subject[]> {
  const reviewing = await db.selectFrom('challenges').select('path').where('status', '=', 'reviewing').execute();
  const isUnderReview = ({ file }: Subject) => Number(reviewing.some(({ path }) => path === file.path));
  return subjects.toSorted((a, b) => isUnderReview(b) - isUnderReview(a)).slice(0, FILES);
}

async function lowestStocked({ db }: Store, subjects: Subject[]): Promise<Subject | undefined> {
  const stock = await db.selectFrom('calibration_pairs').select(['path', 'sha256']).execute();
  const countOf = ({ file, sha256 }: Subject) =>
    stock.filter((row) => row.path === file.path && row.sha256 === sha256).length;
  return subjects.filter((subject) => countOf(subject) < BATCH).sort((a, b) => countOf(a) - countOf(b))[0];
}
