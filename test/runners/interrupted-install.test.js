import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SLUICE } from '../support/cli.js';
import { makeRepo, newFolder, writeFiles } from '../support/repos.js';

const TOKEN = ['registry', 'Qm4Vx8Lp2Zr6Tn0W'].join('_');
const WAIT = { timeout: 60_000, interval: 100 };

/** For each language: its manifest, the owner's file with the token, and where the install finds that file. */
const LANGUAGES = {
  JavaScript: {
    project: { 'package.json': '{}', 'a.js': '' },
    home: { '.npmrc': `//127.0.0.1/:_authToken=${TOKEN}\n` },
    tool: 'npm',
    file: '.npmrc',
  },
  Python: {
    project: { 'requirements.txt': '', 'a.py': '' },
    home: { '.netrc': `machine 127.0.0.1 login me password ${TOKEN}\n` },
    tool: 'pip',
    file: '.netrc',
  },
  PHP: {
    project: { 'composer.json': '{}', 'a.php': '<?php\n' },
    home: { '.composer/auth.json': JSON.stringify({ bearer: { '127.0.0.1': TOKEN } }) },
    tool: 'true',
    file: 'auth.json',
  },
};

/** Starts `sluice doctor`, and waits until its install has read the token and is at `then`. */
async function installing({ project, home, tool, file }, then = 'true') {
  const prepare = `: ${tool} install; grep -q registry_ ~/${file} && ${then} && touch started && sleep 100`;
  const cwd = makeRepo({ ...project, 'sluice.yaml': JSON.stringify({ prepare }) });
  const kept = Object.entries(process.env).filter(([name]) => /^(PATH$|CONTRIB_RUNNER)/.test(name));
  const env = { ...Object.fromEntries(kept), HOME: writeFiles(newFolder(), home), PIP_INDEX_URL: 'http://127.0.0.1/' };
  const child = spawn(process.execPath, [SLUICE, 'doctor'], { cwd, env, stdio: 'ignore', detached: true });
  const ended = once(child, 'exit');
  onTestFinished(() => void child.kill('SIGKILL'));
  const cache = join(cwd, '.git/sluice/cache');
  const hasStarted = (name) => existsSync(join(cache, name, 'tree/started'));
  await vi.waitFor(() => expect(readdirSync(cache).some(hasStarted)).toBe(true), WAIT);
  return {
    cache,
    holdsToken: () => spawnSync('grep', ['-rqF', TOKEN, cache]).status === 0,
    async stop(signal) {
      // As a terminal does, to the whole group.
      process.kill(-child.pid, signal);
      await ended;
    },
  };
}

test.each(Object.keys(LANGUAGES))("the registry's token is not on disk while %s installs", async (language) => {
  const { holdsToken, stop } = await installing(LANGUAGES[language]);
  expect(holdsToken()).toBe(false);
  await stop('SIGKILL');
});

test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('%s leaves nothing of an install that copied the token', async (signal) => {
  const { cache, holdsToken, stop } = await installing(LANGUAGES.JavaScript, 'cp ~/.npmrc copy && cp copy ~/log');
  expect(holdsToken()).toBe(true);
  await stop(signal);
  await vi.waitFor(() => expect(readdirSync(cache)).toEqual([]), { timeout: 10_000 });
});
