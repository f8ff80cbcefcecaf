import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { checkBackup } from '../../src/admin/backup/restore.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { addCandidates } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { everyRow, textOfRow } from '../support/history.js';
import { commit, git, makeRepo, newFolder } from '../support/repos.js';
import { serve, servedRepo } from '../support/server.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

function cloneOf(source) {
  const folder = newFolder();
  git(folder, 'clone', '-q', '--no-local', '--single-branch', source, '.');
  return folder;
}

const refsOf = (folder) => git(folder, 'for-each-ref');
const newFile = () => join(newFolder(), 'backup.gz');

test('a backup made under live writes is whole: in a fresh clone its candidate is judged, approved and rolled back', async () => {
  const server = await serve({ worker: false });
  const agent = await server.agent();
  const { data: challenge } = await agent.next();
  const receipt = await agent.submit(challenge, TIDY_TEXT);
  const unpushed = git(server.folder, 'commit-tree', '-p', 'HEAD', '-m', 'Aside', 'HEAD^{tree}');
  const own = ['refs/heads/sluice/task_1', 'refs/heads/contrib/file/ch_1', `refs/sluice/made/${unpushed}`];
  for (const ref of [...own, 'refs/heads/contrib/mine']) git(server.folder, 'update-ref', ref, unpushed);

  const file = newFile();
  let backup;
  const backingUp = sluice(['backup', file, '--json'], { cwd: server.folder }).then((result) => (backup = result));
  let sent = 0;
  for (; !backup && sent < 900; sent++) await agent.submit(challenge, `${TEXT}// ${sent}\n`);
  await backingUp;
  await server.stop();
  expect(backup.json).toMatchObject({ file, refs: 3 });
  expect([statSync(file).mode & 0o777, readdirSync(join(file, '..'))]).toEqual([0o600, ['backup.gz']]);

  const folder = cloneOf(server.folder);
  const restored = await sluice(['restore', file, '--json'], { cwd: folder });
  expect(restored.json).toMatchObject({ rows: backup.json.rows, jobs: backup.json.jobs, refs: 3, base_lacks: null });
  expect(own.map((ref) => git(folder, 'rev-parse', ref))).toEqual(Array(3).fill(unpushed));

  const idle = await serve({ folder, worker: false });
  const { store } = idle.app;
  const { candidates, events, tallies } = await everyRow(store);
  const ids = candidates.map(({ id }) => id).sort();
  const received = events.filter(({ name }) => name === 'contrib.candidate.received');
  expect((await store.jobs.waiting(store.db)).map(({ subject }) => subject).sort()).toEqual(ids);
  expect(received.map(({ data }) => JSON.parse(data).candidate_id).sort()).toEqual(ids);
  expect(tallies).toContainEqual({ kind: 'status', name: 'quarantined', amount: ids.length });
  expect(ids.length).toBeGreaterThan(1);
  const id = receipt.data.candidate_id;
  await store.transaction(({ db }) =>
    db.updateTable('candidates').set({ status: 'out' }).where('id', '!=', id).execute(),
  );
  await idle.stop();

  agent.url = (await serve({ folder })).url;
  await expect.poll(async () => (await agent.status(receipt, 60)).data.status, { timeout: 300_000 }).toBe('validated');
  expect((await sluice(['approve', id, '--json'], { cwd: folder })).json.status).toBe('promoted');
  expect(readFileSync(join(folder, 'src/text.js'), 'utf8')).toBe(TIDY_TEXT);
  expect((await sluice(['rollback', id, '--json'], { cwd: folder })).json.status).toBe('rolled_back');
  expect(readFileSync(join(folder, 'src/text.js'), 'utf8')).toBe(TEXT);
});

const source = servedRepo();
const behind = cloneOf(source);
const lost = commit(source, { 'NOTES.md': 'Never pushed.\n' });
const everyByte = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
await addCandidates(source, [{ body: everyByte, explanation: 'Ёлка\u2028🎄\r\n' }]);
const kept = newFile();
await sluice(['backup', kept], { cwd: source });

test('a backup overwrites no file, and leaves none where it cannot write', async () => {
  const before = readFileSync(kept);
  const again = await sluice(['backup', kept], { cwd: source });
  expect([again.code, readFileSync(kept).equals(before)]).toEqual([2, true]);
  expect(again.stderr).toContain('exists already');
  expect((await sluice(['backup', newFolder()], { cwd: source })).stderr).toContain('is a folder');
  const nowhere = await sluice(['backup', join(newFolder(), 'no/such.gz')], { cwd: source });
  expect([nowhere.code, nowhere.stderr]).toEqual([2, expect.stringContaining('cannot be written: ENOENT')]);
});

test('a backup names its database, and refuses one that was never used', async () => {
  expect((await sluice(['backup', newFile()], { cwd: source })).stdout).toMatch(/ from (\S+sluice\.db|"test_\w+" at)/);
  const file = newFile();
  const { code, stderr } = await sluice(['backup', file], { cwd: cloneOf(source) });
  expect([code, stderr, existsSync(file)]).toEqual([2, expect.stringMatching(/is empty.*DATABASE_URL/), false]);
});

test('a restore keeps every byte, brings commits that the base lacks, and never overwrites data', async () => {
  const { stdout } = await sluice(['restore', kept], { cwd: behind });
  expect(stdout).toContain(`git merge ${lost}`);
  git(behind, 'merge', '--ff-only', lost);
  const rowsIn = async (folder) => {
    const server = await serve({ folder, worker: false, env: { CONTRIB_RUNNER_ENABLED: 'false' } });
    await server.stop();
    return (await everyRow(server.app.store)).candidates;
  };
  const rows = await rowsIn(behind);
  expect(rows.map((row) => textOfRow(row))).toEqual((await rowsIn(source)).map((row) => textOfRow(row)));
  expect(rows[0].body.equals(everyByte)).toBe(true);

  const refs = refsOf(behind);
  const again = await sluice(['restore', kept], { cwd: behind });
  expect([again.code, again.stderr, refsOf(behind)]).toEqual([2, expect.stringContaining('holds data already'), refs]);
});

test('without a remote, a backup brings the repository back too', async () => {
  const folder = newFolder();
  git(folder, 'init', '-qb', 'main');
  expect((await sluice(['restore', kept, '--json'], { cwd: folder })).json).toMatchObject({ base_lacks: null });
  expect([git(folder, 'rev-parse', 'main'), git(folder, 'status', '--porcelain')]).toEqual([lost, '']);
  git(folder, 'fsck', '--full');
});

test('a restore says that the base has moved on since', async () => {
  const folder = cloneOf(source);
  commit(folder, { 'later.md': 'Later.\n' });
  expect((await sluice(['restore', kept], { cwd: folder })).stdout).toContain('has gained 1 commit since');
});

const whole = readFileSync(kept);
const edited = (from, to) => gzipSync(gunzipSync(whole).toString().replace(from, to));
const flipped = (at) =>
  Buffer.from(whole).fill(
    whole.at(at) ^ 1,
    (at + whole.length) % whole.length,
    ((at + whole.length) % whole.length) + 1,
  );

test.each([
  ['cut in half', whole.subarray(0, whole.length / 2), 'is cut short'],
  ['without its last byte', whole.subarray(0, -1), 'is cut short'],
  ['with a bit flipped', flipped(whole.length >> 1), /is (damaged|cut short)/],
  ['with a wrong checksum', flipped(-6), 'is damaged'],
  ['without its end', edited('{"end":true}\n', ''), 'is damaged'],
  ['given twice', Buffer.concat([whole, whole]), 'is damaged'],
  ['from a newer Sluice', edited(/:\d+,/, ':999,'), 'has version 999'],
  ['that is plain text', Buffer.from('hello\n'), 'is not a backup'],
  ['that is some other gzip', gzipSync('hello'), 'is not a backup'],
  ['that is empty', Buffer.alloc(0), /is not a backup|is cut short/],
])('a file %s is refused', async (_, bytes, message) => {
  const file = newFile();
  writeFileSync(file, bytes);
  await expect(checkBackup(await openRepository(source), file)).rejects.toThrow(message);
});

test('a refused restore changes nothing', async () => {
  const other = makeRepo({ 'README.md': 'Another repository.\n' });
  const foreign = await sluice(['restore', kept], { cwd: other });
  expect([foreign.code, foreign.stderr]).toEqual([2, expect.stringContaining('This clone lacks the commit')]);
  expect(existsSync(join(other, '.git/sluice'))).toBe(false);

  // Whole as a file, so it fails only as its rows go in.
  const [folder, file] = [cloneOf(source), newFile()];
  const orphaned = gunzipSync(whole).toString().replace('"agent_id":"atlas"', '"agent_id":"nobody"');
  writeFileSync(file, gzipSync(orphaned.replace('"refs":{', `"refs":{"refs/sluice/x":"${lost}"`)));
  const refs = refsOf(folder);
  expect([(await sluice(['restore', file], { cwd: folder })).code, refsOf(folder)]).toEqual([2, refs]);
  expect((await sluice(['restore', kept], { cwd: folder })).code).toBe(0);
});
