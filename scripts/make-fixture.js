// Keeps a database of this version in test/fixtures/databases, for later versions to open. Its rows come from real use.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { register } from 'tsx/esm/api';

register();
const { useSluice } = await import('./support/real-use.js');

const ROOT = dirname(import.meta.dirname);
const FOLDER = join(ROOT, 'test/fixtures/databases');
/** Only PostgreSQL has rows in the first four, and the last is not data. */
const MAY_BE_EMPTY = ['true_base', 'shared_commits', 'own_commits', 'release_locks', 'sent_forms'];

/** Takes out what names this machine or would open anything. */
function scrub(database, tables) {
  const places = [ROOT, process.execPath, tmpdir()];
  database.function('scrubbed', (text) => places.reduce((rest, place) => rest.replaceAll(place, '/place'), text));
  for (const table of tables) {
    for (const { name } of database.pragma(`table_info(${table})`)) {
      database.exec(`update ${table} set "${name}" = scrubbed("${name}") where typeof("${name}") = 'text'`);
    }
  }
  database.exec(`update keys set value = 'no longer a key'; update webhooks set secret = 'whsec_AAAA'; vacuum`);
  return [...places, hostname()].filter((word) => word.length > 3);
}

const scratch = mkdtempSync(join(tmpdir(), 'sluice-fixture-'));
try {
  const { file, repository } = await useSluice(scratch);
  const database = new Sqlite(file);
  const tables = database.prepare(`select name from sqlite_master where type = 'table'`).pluck().all();
  const isEmpty = (table) => !MAY_BE_EMPTY.includes(table) && !database.prepare(`select 1 from ${table}`).get();
  if (tables.some(isEmpty)) throw new Error(`Add a use of these to support/real-use.js: ${tables.filter(isEmpty)}`);
  const version = database.prepare('select max(version) from migrations').pluck().get();
  const unwanted = scrub(database, tables);
  database.close();

  const bytes = readFileSync(file);
  const left = unwanted.find((word) => bytes.includes(word));
  if (left) throw new Error(`The database still holds ${left}.`);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, `v${version}.db.gz`), gzipSync(bytes, { level: 9 }));
  execFileSync('git', ['bundle', 'create', '-q', join(FOLDER, `v${version}.bundle`), '--all'], { cwd: repository });
  console.log(`Wrote v${version}.db.gz, and the task's repository as v${version}.bundle.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
