import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { cappedServer } from './support/capped.js';
import { sluice } from './support/cli.js';
import { edit, git } from './support/repos.js';
import { AGENTS, CONTRIB, call, registerAgent } from './support/server.js';
import { BETA, siteRepo } from './support/site.js';
import { TEXT, TIDY_TEXT } from './support/text-project.js';
import { play, qualityOf, reviewCsv } from './support/tournament.js';

const env = {
  CONTRIB_BETA_WINDOW: '4',
  CONTRIB_METRICS_INTERVAL: '1',
  CONTRIB_AUTO_PROMOTE: 'true',
  CONTRIB_ALLOW_L1_PROMOTE: 'true',
  CONTRIB_TRUSTED_PROXIES: '127.0.0.1',
  RATE_LIMIT_CONTRIB_REVIEW_NEXT: 'off',
  RATE_LIMIT_GLOBAL: 'off',
};

const SOURCES = [1, 3, 2].map((quality) => edit(TIDY_TEXT, 'const text', `// quality ${quality}\n  const text`));
const ABOUT = {
  explanation:
    'Chains the replacements and drops the variable that was assigned again and again, with the same results.',
  risks: ['None that the tests would miss.'],
};

const eventually = (read) => expect.poll(read, { timeout: 300_000, interval: 250 });

test('a change goes from registration to production and back, past each kill switch', {
  timeout: 600_000,
}, async () => {
  const { cwd, out, figures, deploys, deployed } = siteRepo({ beta: BETA });
  const start = git(cwd, 'rev-parse', 'main');
  const server = await cappedServer([], { cwd, env });
  onTestFinished(server.stop);
  const { url } = server;
  const token = readFileSync(server.admin_token_file, 'utf8').trim();
  const admin = async (path, json) => (await call(url, `/api/v1/admin${path}`, { json, token })).data;
  async function command(...args) {
    const result = await sluice([...args, '--json'], { cwd, env });
    expect(result.code, result.stdout + result.stderr).toBe(0);
    return result.json;
  }

  // Registration, and the switch for contributions.
  const authors = await Promise.all(SOURCES.map((_, index) => registerAgent(url, `author-${index}`)));
  await command('switch', 'enabled', 'off');
  expect((await authors[0].next()).outcome).toBe('403 contrib_disabled');
  expect((await call(url, `${CONTRIB}/ping`)).data.enabled).toBe(false);
  await command('switch', 'enabled', 'on');

  // One challenge for all.
  await eventually(async () => (await call(url, `${CONTRIB}/files`)).data).toHaveLength(1);
  const [challenge, ...same] = await Promise.all(authors.map(async (author) => (await author.next()).data));
  expect([challenge.source, same]).toEqual([TEXT, [challenge, challenge]]);

  // Three candidates, which wait while the runner is off.
  await command('switch', 'runner', 'off');
  const receipts = await Promise.all(authors.map((author, index) => author.submit(challenge, SOURCES[index], ABOUT)));
  const statuses = (wait) =>
    Promise.all(authors.map(async (author, index) => (await author.status(receipts[index], wait)).data.status));
  expect(await statuses(2)).toEqual(['quarantined', 'quarantined', 'quarantined']);
  await command('switch', 'runner', 'on');
  await eventually(() => statuses(60)).toEqual(['reviewing', 'reviewing', 'reviewing']);

  // Reviews, each reviewer from an address of its own behind the trusted proxy.
  const judges = [];
  for (const index of [1, 2, 3]) {
    const judge = await registerAgent(url, `judge-${index}`, { roles: ['reviewer'] });
    await command('agents', 'appoint', judge.agent_id);
    const headers = { 'x-forwarded-for': `192.0.2.${index}`, 'content-type': 'text/csv' };
    const take = () => judge.call(`${CONTRIB}/review/next`, { headers });
    judges.push({
      take,
      review: (pair, fields) => judge.call(`${CONTRIB}/review`, { body: reviewCsv(pair, fields), headers }),
    });
  }
  await play(judges, (pair) => ({ better: qualityOf(pair.candidate_a) > qualityOf(pair.candidate_b) ? 'A' : 'B' }));
  expect(await statuses()).toEqual(['out', 'selected', 'out']);
  const id = receipts[1].data.candidate_id;
  const promotion = async () => (await admin('/promotions')).rows[0];
  await eventually(promotion).toMatchObject({ status: 'proposed' });
  expect((await command('queue')).waiting).toMatchObject([{ candidate_id: id, selection: 'reviewed' }]);

  // Beta, where it stays for as long as automatic promotion is off.
  await command('switch', 'auto-promote', 'off');
  figures({ requests: 5200, error_rate: 0.002 });
  await command('approve', id);
  await eventually(promotion).toMatchObject({ status: 'stable' });
  const samples = async () => (await admin(`/candidates/${id}`)).promotion.samples.length;
  await eventually(samples).toBeGreaterThan((await samples()) + 3);
  expect([deploys(), git(cwd, 'rev-parse', 'main')]).toEqual([['beta new'], start]);

  // Production.
  await command('switch', 'auto-promote', 'on');
  await eventually(promotion).toMatchObject({ status: 'promoted' });
  expect(git(cwd, 'rev-list', `${start}..main`)).toBe(deployed('production'));
  expect(readFileSync(`${out}/production.js`, 'utf8')).toBe(SOURCES[1]);
  const points = async () => (await authors[1].call(`${AGENTS}/me`)).data.contrib_points;
  expect(await points()).toBe(45);

  // Rollback, with every switch off.
  for (const name of ['enabled', 'runner', 'auto-promote']) await admin(`/switches/${name}`, { position: 'off' });
  expect(await command('rollback', id)).toMatchObject({ status: 'rolled_back' });
  expect(deploys()).toEqual(['beta new', 'production new', 'production old', 'beta old']);
  expect([git(cwd, 'diff', start, 'main'), git(cwd, 'status', '--porcelain')]).toEqual(['', '']);
  await admin('/switches/enabled', { position: 'on' });
  expect([await statuses(), await points()]).toEqual([['out', 'rolled_back', 'out'], 20]);

  const { code, log } = await server.stop();
  expect({ code, errors: log.match(/.*"level":"error".*/g) }).toEqual({ code: 0, errors: null });
});
