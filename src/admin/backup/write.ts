import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { lstat, open, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Repository } from '../../repo/repository.ts';
import { recordAudit } from '../../store/audit.ts';
import { DATABASE_VERSION } from '../../store/migrations.ts';
import { atOneMoment, holdsData, type Piece, piecesOf } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { SluiceError } from '../../support/errors.ts';
import { countOf, type Entry, linesFor, noCounts } from './format.ts';
import { packOf, readGitState } from './refs.ts';

function commitsIn(piece: Piece): string[] {
  if (!('row' in piece)) return [];
  const columns = Object.entries(piece.row).filter(([name]) => name === 'tip' || name.endsWith('_commit'));
  return columns.flatMap(([, value]) => (typeof value === 'string' && /^[0-9a-f]{40,64}$/.test(value) ? value : []));
}

async function requireUnused(file: string): Promise<void> {
  const found = await lstat(file).catch(() => undefined);
  if (!found) return;
  if (found.isDirectory()) {
    const mend = `Name a new file in it, such as ${join(file, 'sluice.gz')}.`;
    throw new SluiceError(`${file} is a folder.`, { mend, origin: 'policy' });
  }
  throw new SluiceError(`${file} exists already.`, { mend: 'Name a new file, or remove that one.', origin: 'policy' });
}

/** The file appears whole and on disk, or not at all. */
async function writeWhole(file: string, lines: AsyncIterable<string>): Promise<void> {
  const draft = `${file}.${randomBytes(4).toString('hex')}.partial`;
  try {
    await pipeline(lines, createGzip(), createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true }));
    await requireUnused(file);
    await rename(draft, file);
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall || !['open', 'write', 'fsync', 'rename'].includes(syscall)) throw error;
    throw new SluiceError(`${file} cannot be written: ${message.replace(/, \w+( '.*)?$/s, '')}.`, {
      mend: 'Name a file in a folder that exists, has room, and that this user may write.',
    });
  }
}

export async function writeBackup({ repo, store }: { repo: Repository; store: Store }, file: string, actor: string) {
  await requireUnused(file);
  if (!(await holdsData(store, store.db))) {
    throw new SluiceError(`The database ${store.location} is empty, so there is nothing to back up.`, {
      mend: "Run this in the server's repository, with the server's DATABASE_URL and CONTRIB_DATA_DIR.",
      origin: 'policy',
    });
  }
  // Refs first. Sluice records a commit before it moves a ref there, so it can finish from refs that are behind.
  const git = await readGitState(repo);
  const header = { sluice_backup: DATABASE_VERSION, created_at: store.now(), ...git };
  const counts = noCounts();
  await atOneMoment(store, (db) => {
    async function* entries(): AsyncGenerator<Entry> {
      const commits = new Set<string>();
      for await (const piece of piecesOf(store, db)) {
        for (const commit of commitsIn(piece)) commits.add(commit);
        countOf(piece, counts);
        yield piece;
      }
      yield* packOf(repo, git, [...commits]);
    }
    return writeWhole(file, linesFor(header, entries()));
  });
  await store.transaction((trx) => recordAudit(trx, { actor, action: 'backup', subject: file }));
  const { size } = await stat(file);
  return { file, bytes: size, database: store.location, ...counts, refs: Object.keys(git.refs).length };
}
