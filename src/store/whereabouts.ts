import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SluiceError } from '../support/errors.ts';
import type { Backend } from './dialect.ts';

const noteIn = (dataDir: string) => join(dataDir, 'in-postgresql');

const notedIn = (dataDir: string) =>
  existsSync(noteIn(dataDir)) ? readFileSync(noteIn(dataDir), 'utf8').trimEnd() : undefined;

/** Leaves a note in a data folder whose data is in PostgreSQL, and none in another. */
export async function noteWhereabouts(dataDir: string, { kind, location }: Pick<Backend, 'kind' | 'location'>) {
  if (kind === 'embedded') return rm(noteIn(dataDir), { force: true });
  if (notedIn(dataDir) === location) return;
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFile(noteIn(dataDir), `${location}\n`);
}

/** A forgotten DATABASE_URL, as in a nightly backup, would otherwise read an old or empty database. */
export function requireNotInPostgres(dataDir: string): void {
  const noted = notedIn(dataDir);
  if (noted === undefined) return;
  throw new SluiceError(`DATABASE_URL is not set, but this clone's data is in PostgreSQL: ${noted}.`, {
    mend: `Set it. To use the embedded database as it is, delete ${noteIn(dataDir)}.`,
    origin: 'policy',
  });
}

/** For a start on an empty PostgreSQL. With a mistyped name, a kill switch would otherwise reach no server. */
export function requireNotElsewhere(dataDir: string, location: string): void {
  const noted = notedIn(dataDir);
  if (noted === undefined || noted === location) return;
  throw new SluiceError(`Sluice has never used the database ${location}, and this clone's data is in ${noted}.`, {
    mend: `Correct DATABASE_URL. To move the data, use sluice backup and sluice restore; to start afresh, delete ${noteIn(dataDir)}.`,
    origin: 'policy',
  });
}
