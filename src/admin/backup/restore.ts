import { joinClones } from '../../release/clones/index.ts';
import type { Repository } from '../../repo/repository.ts';
import { recordAudit } from '../../store/audit.ts';
import { loadPieces, type Piece, requireEmpty } from '../../store/snapshot.ts';
import type { Store, Transaction } from '../../store/store.ts';
import { countOf, type Header, noCounts, readBackup } from './format.ts';
import { requireSameHistory, restoreRefs } from './refs.ts';

/** Reads the whole file and changes nothing, so that a bad one is refused before a database is even opened. */
export async function checkBackup(repo: Repository, file: string) {
  const counts = noCounts();
  const entries = readBackup(file);
  const { header } = (await entries.next()).value as { header: Header };
  for await (const entry of entries) countOf(entry, counts);
  await requireSameHistory(repo, header);
  return { file, header, counts };
}

async function* packIn(file: string): AsyncGenerator<Buffer> {
  for await (const entry of readBackup(file)) if ('pack' in entry) yield entry.pack;
}

async function* piecesIn(file: string): AsyncGenerator<Piece> {
  for await (const entry of readBackup(file)) if ('row' in entry || 'job' in entry) yield entry;
}

/**
 * A base that several clones shared stays on their remote, or promotions would silently stop reaching it. The record
 * of an only clone goes, since that clone may be lost, and the embedded database has no use for either.
 */
async function settleBase({ db }: Transaction, { kind }: Store): Promise<'local' | 'remote' | 'no_longer_remote'> {
  const wasShared = (await db.selectFrom('true_base').select('sole_clone').executeTakeFirst())?.sole_clone === null;
  if (wasShared && kind === 'postgres') return 'remote';
  await db.deleteFrom('true_base').execute();
  return wasShared ? 'no_longer_remote' : 'local';
}

/** The database comes last and in one transaction, so a restore that was cut off can be run again. */
export async function restoreBackup(
  { repo, store }: { repo: Repository; store: Store },
  { file, header, counts }: Awaited<ReturnType<typeof checkBackup>>,
  actor: string,
) {
  await requireEmpty(store, store.db);
  const { made, differing, lacked, newer, undo } = await restoreRefs(repo, header, packIn(file));
  const base = await store
    .transaction(async (trx) => {
      await loadPieces(store, trx, header.sluice_backup, piecesIn(file));
      await recordAudit(trx, { actor, action: 'restore', subject: file });
      return settleBase(trx, store);
    })
    .catch(async (error: unknown) => {
      await undo();
      throw error;
    });
  // Or whichever clone came first would claim the base, however far behind it is.
  if (base === 'local') await joinClones(repo, store);
  const refs = { refs: made, differing_refs: differing, base, base_lacks: lacked, newer_commits: newer };
  return { file, created_at: header.created_at, database: store.location, ...counts, ...refs };
}
