import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { SLUICE, sluice } from '../support/cli.js';
import { newFolder } from '../support/repos.js';

const SLOW = 300_000;

/** A user with no git identity, whose own data folder must stay empty. */
const stranger = () => ({ HOME: newFolder(), GIT_CONFIG_GLOBAL: '/dev/null', CONTRIB_DATA_DIR: newFolder() });

test('--once judges each candidate as expected, plays a tournament, approves, rolls back and leaves nothing', {
  timeout: SLOW,
}, async () => {
  const env = { ...stranger(), TMPDIR: newFolder() };
  const { code, json } = await sluice(['demo', '--once', '--json'], { cwd: newFolder(), env });
  expect(json.candidates.map(({ outcome }) => outcome).join(' ')).toBe(
    'passed behaviour tests dangerous secrets api_break syntax timeout passed passed passed',
  );
  expect(json.tournament.entrants.map(({ status }) => status)).toEqual(['selected', 'out', 'out']);
  expect(json.candidates[1].summary).toMatch(/^slug\(.+\) gave ".*" and now gives ".*"/);
  for (const { outcome, score } of json.candidates) expect(score.total > score.baseline).toBe(outcome === 'passed');
  expect(json.release.map(({ status }) => status)).toEqual([
    'beta',
    'rolled_back',
    'beta',
    'stable',
    'promoted',
    'rolled_back',
  ]);
  expect(json.release[1].summary).toMatch(/^error_rate is [\d.]+% in beta and 0% in production/);
  expect(json.release[4].commit).not.toBe(json.release[5].commit);
  expect(code).toBe(0);
  expect([...readdirSync(env.TMPDIR), ...readdirSync(env.CONTRIB_DATA_DIR)]).toEqual([]);
});

test('stays up on a free port, with commands that run as printed, until Ctrl-C', { timeout: SLOW }, async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  const env = { ...process.env, ...stranger() };
  const demo = spawn(process.execPath, [SLUICE, 'demo', '--json', '--port', squatter.address().port], { env });
  onTestFinished(() => {
    squatter.close();
    demo.kill();
  });
  let stdout = '';
  for await (const chunk of demo.stdout.iterator({ destroyOnReturn: false })) {
    stdout += chunk;
    if (stdout.endsWith('\n}\n')) break;
  }
  const { url, repo, commands, console: link } = JSON.parse(stdout);
  expect(new URL(url).port).not.toBe(String(squatter.address().port));
  expect(commands.at(-1)).toBe(`curl ${url}/api/v1/contrib/files`);
  expect((await (await fetch(`${url}/api/v1/contrib/files`)).json()).data).toHaveLength(4);

  const [first, second] = [await fetch(link, { redirect: 'manual' }), await fetch(link, { redirect: 'manual' })];
  const headers = { cookie: first.headers.get('set-cookie').split(';')[0] };
  expect(await (await fetch(url + first.headers.get('location'), { headers })).text()).toContain('Yours to decide');
  expect(second.status).toBe(401);

  const outputs = [];
  for (const command of commands.slice(0, -1)) outputs.push(await promisify(execFile)('sh', ['-c', command], { env }));
  expect(outputs).toHaveLength(5);
  expect(outputs[0].stdout).toContain('careful-agent');
  expect(readdirSync(env.CONTRIB_DATA_DIR)).toEqual([]);

  demo.kill('SIGINT');
  expect(await once(demo, 'exit')).toEqual([0, null]);
  expect(existsSync(repo)).toBe(false);
});
