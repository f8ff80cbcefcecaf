import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SluiceError } from '../support/errors.ts';
import type { Backend } from './dialect.ts';

const noteIn = (dataDir: string) => join(dataDir, 'in-postgresql');

/** Leaves a note in a data folder whose data is in PostgreSQL, and none in another. */
export async function noteWhereabouts(dataDir: string, { kind, location }: Pick<Backend, 'kind' | 'location'>) {
  if (kind === 'embedded') return rm(noteIn(dataDir), { force: true });
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFile(noteIn(dataDir), `${location}\n`);
}

/** A forgotten DATABASE_URL, as in a nightly backup, would otherwise read an old or empty database. */
export function requireNotInPostgres(dataDir: string): void {
  if (!existsSync(noteIn(dataDir))) return;
  throw new SluiceError("DATABASE_URL is not set, but this clone's data is in PostgreSQL.", {
    mend: `Set it. To use the embedded database as it is, delete ${noteIn(dataDir)}.`,
    origin: 'policy',
  });
}
