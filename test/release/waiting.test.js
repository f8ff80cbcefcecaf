import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addToAllowlist, retireFromAllowlist } from '../../src/admin/allowlist.ts';
import { finishInterrupted } from '../../src/release/approve.ts';
import { addTask } from '../../src/task-lane/add.ts';
import { addCandidates } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { withRemote } from '../support/clones.js';
import { OWNER_TOKEN, serveConsole, TWIN } from '../support/console.js';
import { localGitHub } from '../support/github.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { spawnSluice } from '../support/processes.js';
import { commit, git, newFolder, writeFiles } from '../support/repos.js';
import { call } from '../support/server.js';
import { operate, siteRepo } from '../support/site.js';
import { TEXT } from '../support/text-project.js';
import { fatalGit } from '../support/watched-git.js';

const NAMES = ['a', 'text', 'c'];
const SERVE = ['serve', '--port', '0', '--no-worker'];
const pathOf = (name) => `src/${name}.js`;
const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 100 });

/** A candidate for each of three files, and an operator whose verifications can be held. */
async function project(release) {
  const paths = [...NAMES, 'd'].map(pathOf);
  const repo = siteRepo(release, {
    ...Object.fromEntries(paths.map((path) => [path, TEXT])),
    'guide.md': '# Guide\n',
    'sluice.yaml': JSON.stringify({
      files: paths.map((path) => ({ path })),
      release: { deploy: 'sh deploy.sh', ...release },
    }),
  });
  const { cwd } = repo;
  const operator = await operate(cwd);
  const ids = [];
  for (const name of NAMES) ids.push(...(await addCandidates(cwd, [{}], { path: pathOf(name) })));

  /** Approves, and returns while that verifies. `letGo` ends the verification, and gives the outcome. */
  async function verifying(id) {
    const { engine } = operator.release;
    const { verify } = engine;
    let open;
    engine.verify = (request) => {
      engine.verify = verify;
      return new Promise((resolve) => {
        open = resolve;
      }).then(() => verify(request));
    };
    const approval = operator.approve(id);
    await until(() => open);
    const letGo = () => open() ?? approval;
    onTestFinished(() => letGo().catch(() => {}));
    return { letGo };
  }
  const decisions = () => operator.app.store.db.selectFrom('decisions').selectAll().orderBy('id').execute();
  return {
    ...repo,
    ...operator,
    ids,
    verifying,
    stored: (count) => until(async () => (await decisions()).length >= count),
    statuses: async () => (await decisions()).map(({ action, status }) => `${action} ${status}`),
    subjects: () => git(cwd, 'log', '--reverse', '--format=%s').split('\n').slice(1),
  };
}

test('what the console has taken is shown while it waits, survives a restart, and is done in order', async () => {
  const { cwd, ids, verifying, subjects, read } = await project();
  const [a, b, c] = ids;
  const first = await verifying(a);
  const server = await serveConsole({ folder: cwd });
  const owner = await server.session();
  const { content_id } = (await server.admin(`/candidates/${b}`)).data;
  const forms = [
    [`/candidates/${b}/approve`, { content_id }],
    [`/candidates/${c}/decline`, { reason: 'No.' }],
    ['/files', { path: 'guide.md', tasks: 'docs' }],
    ['/files', { path: 'missing.md', tasks: 'docs' }],
  ];
  for (const form of forms) expect((await owner.post(...form)).status).toBe(303);
  for (const [path, count] of [
    ['', 4],
    [`/candidates/${b}`, 1],
    ['/files', 2],
  ])
    expect
      .soft((await owner.get(path)).text.match(/waits its turn/g), path)
      .toEqual(Array(count).fill('waits its turn'));
  expect.soft((await sluice(['queue'], { cwd })).stdout).toContain(`Decline ${c}, by owner: waits its turn`);

  await server.stop();
  await server.app.close();
  await first.letGo();
  expect(subjects()).toEqual(['Refactor src/a.js']);
  const restarted = await serveConsole({ folder: cwd });
  const failures = async () => (await restarted.audit()).filter(({ action }) => action === 'not_done');
  await until(async () => (await failures()).some(({ subject }) => subject === 'missing.md'));
  expect(await failures()).toMatchObject([{ details: { step: 'add_file' } }]);

  expect(subjects()).toEqual(['Refactor src/a.js', 'Refactor src/text.js', 'Open guide.md to agents']);
  expect(await read(c)).toMatchObject({ status: 'declined', reason: 'No.' });
  const { rows } = (await restarted.admin('/decisions')).data;
  expect(rows.map(({ status }) => status)).toEqual(['failed', 'done', 'done', 'done', 'done']);
  expect((await (await restarted.session()).get('/files')).text).toContain('missing.md names no file');
  const log = (await restarted.audit()).map(({ action }) => action).filter((action) => action !== 'sign_in');
  expect(log.reverse().join(' ')).toBe(
    'approve queued queued queued queued queue approve done decline done add_file done not_done',
  );
});

test('edits that wait behind an approval are made in the order in which they came', async () => {
  const { release, ids, verifying, subjects } = await project();
  const first = await verifying(ids[0]);
  const path = 'src/d.js';
  const edits = [];
  for (let index = 0; index < 6; index++) {
    const edit =
      index % 2
        ? addToAllowlist(release, { path, tasks: ['refactor'] }, 'Owner')
        : retireFromAllowlist(release, path, 'Owner');
    edits.push(edit.catch(({ message }) => message));
    await sleep(70);
  }
  await first.letGo();
  expect(await Promise.all(edits)).toMatchObject(Array(6).fill({ path }));
  expect(
    subjects()
      .map((subject) => subject.split(' ')[0])
      .join(' '),
  ).toBe('Refactor Retire Open Retire Open Retire Open');
});

test('a decline from another process withdraws an approval that verifies, and one that waits', async () => {
  const { cwd, ids, verifying, approve, subjects, deploys } = await project();
  const [a, b] = ids;
  const first = await verifying(a);
  const second = approve(b);
  const declines = Promise.all([b, a].map((id) => sluice(['decline', id, '--json'], { cwd })));
  // Neither the declines nor the approval that waited need the verification to end.
  const wasPrompt = await Promise.race([
    Promise.all([declines, second]).then(Boolean),
    sleep(60_000, false, { ref: false }),
  ]);
  const outcomes = [await first.letGo(), await second];
  expect([subjects(), deploys(), wasPrompt]).toEqual([[], [], true]);
  expect(outcomes).toMatchObject(
    Array(2).fill({ outcome: 'withdrawn', reason: expect.stringContaining('declined it') }),
  );
  expect(await declines).toMatchObject(Array(2).fill({ code: 0, json: { status: 'declined' } }));
});

test('the console offers to decline what verifies, and its JSON twin withdraws the approval', async () => {
  const { cwd, ids, verifying, subjects } = await project();
  const first = await verifying(ids[0]);
  const server = await serveConsole({ folder: cwd });
  const path = `/candidates/${ids[0]}`;
  expect((await (await server.session()).get(path)).text).toContain(`${path}/decline`);
  expect((await server.admin(`${path}/decline`, {})).data.status).toBe('declined');
  await first.letGo();
  expect(subjects()).toEqual([]);
  expect((await server.admin(path)).data.decisions).toMatchObject([{ status: 'withdrawn' }, { status: 'done' }]);
});

test("a task's approval waits in the same line, and a decline withdraws it", async () => {
  const { cwd, app, ids, verifying, subjects } = await project();
  git(cwd, 'checkout', '-qb', 'work');
  commit(cwd, { 'notes.txt': 'A note.\n' });
  git(cwd, 'checkout', '-q', 'main');
  const id = await addTask(app, { branch: 'work', actor: 'test' });
  await app.store.transaction(({ db }) => db.updateTable('tasks').set({ status: 'awaiting_user' }).execute());
  const first = await verifying(ids[0]);
  const approval = spawnSluice(['approve', id], { cwd });
  await until(() => approval.said().includes('Waiting'));
  const decline = spawnSluice(['decline', id], { cwd });
  await until(() => decline.said().includes('Waiting') || approval.hasEnded());
  await first.letGo();
  expect([(await approval.ended).code, (await decline.ended).code, subjects()]).toEqual([1, 0, ['Refactor src/a.js']]);
  expect((await sluice(['show', id, '--json'], { cwd })).json).toMatchObject({
    status: 'declined',
    decisions: [{ status: 'withdrawn' }, { status: 'done' }],
  });
});

test("a decline during a forge's checks closes the pull request, which is not merged when they pass", async () => {
  const forge = await localGitHub();
  const { cwd } = siteRepo({ forge: forge.config() });
  forge.host(cwd);
  const [id] = await addCandidates(cwd);
  const { approve, decline } = await operate(cwd);
  forge.statuses = () => [{ context: 'slow', state: 'pending' }];
  const approval = approve(id);
  await until(() => forge.pulls.length > 0);
  const declined = decline(id);
  await Promise.race([declined, sleep(20_000, undefined, { ref: false })]);
  forge.statuses = () => [];
  await Promise.all([approval, declined]);
  expect([forge.subjects(), forge.pulls]).toMatchObject([['Start'], [{ state: 'closed', merged: false }]]);
});

test('a rollback passes a verification and the decisions behind it', async () => {
  const { ids, verifying, approve, decline, rollBack, stored, statuses } = await project();
  await approve(ids[0]);
  const second = await verifying(ids[1]);
  const declined = decline(ids[2]);
  await stored(3);
  expect((await rollBack(ids[0])).status).toBe('rolled_back');
  expect(await statuses()).toEqual(['approve done', 'approve running', 'decline waiting', 'rollback done']);
  expect([(await second.letGo()).status, (await declined).status]).toEqual(['promoted', 'declined']);
});

test('a rollback that is killed while it waits behind a deploy is carried out by a server', async () => {
  const gate = newFolder();
  const deploy = `while [ -e ${gate}/shut ]; do touch ${gate}/reached; sleep 0.1; done; sh deploy.sh`;
  const { cwd, ids, approve, read } = await project({ deploy });
  await approve(ids[0]);
  writeFiles(gate, { shut: '' });
  const open = () => rmSync(`${gate}/shut`, { force: true });
  onTestFinished(open);
  const second = approve(ids[1]);
  await until(() => existsSync(`${gate}/reached`));
  const rollback = spawnSluice(['rollback', ids[0]], { cwd });
  await until(() => rollback.said().includes('Waiting'));
  await rollback.end('SIGKILL');
  open();
  await second;
  await serveConsole({ folder: cwd });
  await expect.poll(async () => (await read(ids[0])).status, { timeout: 60_000 }).toBe('rolled_back');
});

test('Ctrl-C withdraws an approval, and kill -9 does not', async () => {
  const { cwd, ids, release, verifying, stored, statuses, subjects } = await project();
  const first = await verifying(ids[0]);
  for (const [index, signal] of ['SIGINT', 'SIGKILL'].entries()) {
    const approval = spawnSluice(['approve', ids[index + 1]], { cwd });
    await stored(index + 2);
    await until(() => approval.said().includes('waits for decision 1'));
    await approval.end(signal);
  }
  await first.letGo();
  await finishInterrupted(release);
  expect(await statuses()).toEqual(['approve done', 'approve withdrawn', 'approve done']);
  expect(subjects()).toEqual(['Refactor src/a.js', 'Refactor src/c.js']);
});

test('a server that is stopped while it verifies says that the rest is stored, and its next start does both', async () => {
  const { cwd, ids, stored, statuses, read, subjects } = await project();
  commit(cwd, { 'sluice.yaml': JSON.stringify({ files: [{ path: 'src/text.js' }], ci: 'sleep 3' }) });
  const server = spawnSluice(SERVE, { cwd, env: { CONTRIB_ADMIN_TOKEN: OWNER_TOKEN } });
  const { url } = await server.ready;
  const admin = (path, json) => call(url, TWIN + path, { json, token: OWNER_TOKEN });
  const path = `/candidates/${ids[1]}`;
  admin(`${path}/approve`, { content_id: (await admin(path)).data.content_id }).catch(() => 'It is cut off.');
  await until(async () => (await read(ids[1]))?.status === 'verifying');
  const edit = admin('/files', { path: 'guide.md', tasks: ['docs'] });
  await stored(2);
  expect([(await server.end('SIGTERM')).code, (await edit).outcome]).toEqual([0, '503 not_ready']);
  await serveConsole({ folder: cwd });
  await expect.poll(statuses, { timeout: 200_000 }).toEqual(['approve done', 'add_file done']);
  expect(subjects()).toEqual(['Edit', 'Refactor src/text.js', 'Open guide.md to agents']);
});

test.for(['before', 'after'])('an edit that is killed %s the base moves is made once', async (when) => {
  const { cwd, release, statuses, subjects } = await project();
  const killer = fatalGit({ first: 'update-ref', nth: 1, when });
  const { url } = await spawnSluice(SERVE, { cwd, env: { CONTRIB_ADMIN_TOKEN: OWNER_TOKEN, ...killer.env } }).ready;
  const json = { path: 'guide.md', tasks: ['docs'] };
  await expect(call(url, `${TWIN}/files`, { json, token: OWNER_TOKEN })).rejects.toThrow();
  await finishInterrupted(release);
  expect([subjects(), git(cwd, 'status', '--short')]).toEqual([['Open guide.md to agents'], '']);
  expect(await statuses()).toEqual(['add_file done']);
});

test.runIf(ON_POSTGRES)('with several clones, decisions keep their order and outlive their process', async () => {
  const { cwd, ids, verifying, stored, statuses } = await project();
  const { env, clone, subjects } = withRemote(cwd);
  await sluice(['queue'], { cwd });
  const [second, third] = [clone(), clone()];
  const other = await operate(second, { env });
  const first = await verifying(ids[0]);

  const lost = spawnSluice(['approve', ids[1]], { cwd: third, env });
  await stored(2);
  await lost.end('SIGKILL');
  const withdrawn = other.approve(ids[2]);
  await stored(3);
  const edit = retireFromAllowlist(other.release, 'src/d.js', 'Owner');
  await stored(4);
  for (const folder of [second, third]) await serveConsole({ folder, env });
  expect((await sluice(['decline', ids[2]], { cwd: third, env })).code).toBe(0);
  expect((await withdrawn).outcome).toBe('withdrawn');
  await first.letGo();
  await edit;
  expect(subjects().reverse()).toEqual([
    'Start',
    'Refactor src/a.js',
    'Refactor src/text.js',
    'Retire src/d.js from agents',
  ]);
  expect(await statuses()).toEqual([
    'approve done',
    'approve done',
    'approve withdrawn',
    'retire_file done',
    'decline done',
  ]);
});
