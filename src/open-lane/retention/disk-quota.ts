import type { Settings } from '../../config/settings.ts';
import type { Reader, Transaction } from '../../store/store.ts';
import { readTally, sumOf } from '../../store/tallies.ts';
import { Refusal } from '../refusal.ts';
import { oldestFinished, oldestHiddenPosts, purgeAll } from './finished.ts';

type Source = Pick<Reader, 'db'>;

const RETRY_SECONDS = 600;
/** In one request. More are needed only after the quota was lowered, and a timer sees to that. */
const MAX_BATCHES = 4;

/** A post is never finished unless it is hidden, so the board alone could otherwise shut out every candidate. */
const BOARD = { share: 1 / 4, tables: ['board_posts', 'board_terms', 'board_votes'] };

export const quotaBytes = (settings: Settings): number => settings.CONTRIB_DISK_QUOTA_MB * 2 ** 20;

/** What counts against the quota. A file's size would not do, since neither database shrinks its files. */
export const storedBytes = async (source: Source, tables?: string[]): Promise<number> =>
  sumOf(await readTally(source, 'bytes'), tables);

export const isAtQuota = async (source: Source, settings: Settings, incoming = 0): Promise<boolean> =>
  (await storedBytes(source)) + incoming > quotaBytes(settings);

/** Purges one batch at most, and no more than is needed. Says whether it purged anything. */
export async function makeRoom(trx: Transaction, settings: Settings, incoming = 0): Promise<boolean> {
  const fits = async () => !(await isAtQuota(trx, settings, incoming));
  return !(await fits()) && purgeAll(trx, await oldestFinished(trx), 'quota', fits);
}

function full(cause: string): Refusal {
  return new Refusal('queue_full', `${cause} Send this again later.`, { retryAfter: RETRY_SECONDS });
}

/** For a transaction that stores what a stranger has sent. `incoming` is what it has still to write. */
export async function requireDiskRoom(trx: Transaction, settings: Settings, incoming = 0): Promise<void> {
  for (let batches = 0; await isAtQuota(trx, settings, incoming); batches++) {
    if (batches < MAX_BATCHES && (await makeRoom(trx, settings, incoming))) continue;
    throw full(`The server is at its disk quota of ${settings.CONTRIB_DISK_QUOTA_MB} MB (CONTRIB_DISK_QUOTA_MB).`);
  }
}

export async function requireBoardRoom(trx: Transaction, settings: Settings): Promise<void> {
  const fits = async () => (await storedBytes(trx, BOARD.tables)) <= quotaBytes(settings) * BOARD.share;
  if (!(await fits())) {
    await purgeAll(trx, await oldestHiddenPosts(trx), 'quota', fits);
    if (!(await fits())) throw full('The board is at its limit, a quarter of the disk quota (CONTRIB_DISK_QUOTA_MB).');
  }
  await requireDiskRoom(trx, settings);
}
