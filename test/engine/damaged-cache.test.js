import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openCache } from '../../src/engine/workspace/cache.ts';
import { findBase } from '../../src/repo/base-branch.ts';
import { engineOn, gateOf, outcomeOf } from '../support/engine.js';
import { commit, newFolder, writeFiles } from '../support/repos.js';

afterEach(() => vi.unstubAllGlobals());

describe('a folder of the cache', () => {
  const FILES = { 'a.js': 'one', 'deep/er/b.js': 'two' };
  const HARM = {
    'a file is deleted': (path) => fs.rmSync(join(path, 'deep/er/b.js')),
    'a file is emptied': (path) => fs.truncateSync(join(path, 'a.js')),
    'a file is rewritten at the same size': (path) => fs.writeFileSync(join(path, 'a.js'), 'two'),
    'a file is added': (path) => fs.writeFileSync(join(path, 'deep/c.js'), ''),
    'a file is renamed': (path) => fs.renameSync(join(path, 'a.js'), join(path, 'c.js')),
    'a mode changes': (path) => fs.chmodSync(join(path, 'a.js'), 0o755),
    'a folder is closed': (path) => fs.chmodSync(join(path, 'deep'), 0o700),
    'the whole cache is deleted': (path) => fs.rmSync(join(path, '..'), { recursive: true }),
  };
  const build = async (folder) => fs.utimesSync(join(writeFiles(folder, FILES), 'a.js'), 1000, 1000);

  test.each(Object.keys(HARM))('is built again after %s', async (harm) => {
    const [cache, builds] = [openCache(newFolder()), vi.fn(build)];
    const first = await cache.folder('tree', 'key', builds);
    expect([await cache.folder('tree', 'key', builds), builds.mock.calls.length]).toEqual([first, 1]);
    HARM[harm](first);
    const second = await cache.folder('tree', 'key', builds);
    expect([await cache.folder('tree', 'key', builds), builds.mock.calls.length]).toEqual([second, 2]);
    expect(Object.keys(FILES).map((path) => fs.readFileSync(join(second, path), 'utf8'))).toEqual(['one', 'two']);
  });

  test('is found again after a CI has packed and restored the cache', async () => {
    const [root, restored, builds] = [newFolder(), newFolder(), vi.fn(build)];
    await openCache(root).folder('tree', 'key', builds);
    execFileSync('tar', ['-xC', restored], { input: execFileSync('tar', ['--posix', '-cC', root, '.']) });
    await openCache(restored).folder('tree', 'key', builds);
    expect(builds).toHaveBeenCalledOnce();
  });
});

describe('a fact', () => {
  test('that is cut or altered anywhere is a miss, and can be written again', async () => {
    const cache = openCache(newFolder());
    const harm = fc.tuple(fc.jsonValue(), fc.nat(), fc.boolean());
    const isMissed = fc.asyncProperty(harm, async ([value, place, isCut]) => {
      await cache.writeFact('key', { value });
      expect(JSON.stringify(await cache.readFact('key'))).toBe(JSON.stringify({ value }));
      const path = join(cache.root, fs.readdirSync(cache.root)[0]);
      const bytes = fs.readFileSync(path);
      bytes[place % bytes.length] ^= 1;
      fs.writeFileSync(path, isCut ? bytes.subarray(0, place % bytes.length) : bytes);
      expect(await cache.readFact('key')).toBeUndefined();
    });
    await fc.assert(isMissed, { seed: 1, numRuns: 100 });
  });

  test("of another build of Sluice's is a miss", async () => {
    const root = newFolder();
    await openCache(root).writeFact('key', 1);
    expect(await openCache(root).readFact('key')).toBe(1);
    vi.stubGlobal('SLUICE_BUILD', 'another');
    expect(await openCache(root).readFact('key')).toBeUndefined();
  });
});

describe('a check', () => {
  const PROJECT = {
    'sluice.yaml': JSON.stringify({
      prepare: 'mkdir deps && echo yes >deps/installed',
      test: 'sh run-tests',
    }),
    'package.json': '{}',
    'run-tests': `echo 1..2; echo ok 1 - plain
grep -q yes deps/installed && grep -q yes data && grep -q yes answer && echo ok 2 - reads || echo not ok 2 - reads`,
    data: 'yes',
    answer: 'yes',
  };
  const [BREAKS, HARMLESS] = [{ answer: 'no' }, { answer: 'yes, still' }];
  const copiesOf = (folder, path) => {
    const root = join(folder, '.git/sluice/cache');
    return fs
      .readdirSync(root)
      .flatMap((name) => (fs.existsSync(join(root, name, path)) ? join(root, name, path) : []));
  };
  const HARM = {
    "a dependency's file is deleted": (folder) => fs.rmSync(copiesOf(folder, 'tree/deps/installed')[0]),
    'a file of the tree is emptied': (folder) => fs.truncateSync(copiesOf(folder, 'data')[0]),
  };
  const testsOf = (report) => gateOf(report, 'unit_tests').summary;
  async function expectRight({ check }) {
    const broken = await check(BREAKS);
    expect(outcomeOf(broken), broken.summary).toBe('tests');
    expect(testsOf(await check(HARMLESS))).toBe('2 of 2 tests pass');
  }

  test.each(Object.keys(HARM))('is right after %s, in a running server and in a new process', async (harm) => {
    const server = await engineOn(PROJECT);
    await server.base.suite();
    HARM[harm](server.folder);
    await expectRight(await engineOn(server.folder));
    await expectRight(server);
  });

  test('on a new base inherits no damage', async () => {
    const { folder, base } = await engineOn(PROJECT);
    await base.suite();
    HARM['a file of the tree is emptied'](folder);
    commit(folder, { notes: 'New.\n' });
    await expectRight(await engineOn(folder));
  });

  test.each(Object.keys(HARM))('blames nobody, and leaves no wrong fact, if %s while it runs', async (harm) => {
    const server = await engineOn(PROJECT);
    await server.base.suite();
    const workspace = await server.base.workspace();
    const { run } = workspace;
    vi.spyOn(workspace, 'run').mockImplementationOnce((request) => {
      HARM[harm](server.folder);
      return run(request);
    });
    expect(await server.check(HARMLESS)).toMatchObject({ verdict: 'error', origin: 'infra' });
    await expectRight(server);
    await expectRight(await engineOn(server.folder));
  });

  test('with --fresh leaves the install that another check is using, and the next takes the new one', async () => {
    const { folder, repo, engine, base } = await engineOn({
      ...PROJECT,
      'sluice.yaml': JSON.stringify({ prepare: 'date +%N >installed' }),
    });
    const contents = { files: [], credentials: [] };
    const installIn = ({ layers }) => fs.readFileSync(join(layers.at(-1), 'installed'), 'utf8');
    const installOf = async (each) => (await each.workspace()).withView(contents, async (view) => installIn(view));
    await (await base.workspace()).withView(contents, async (view) => {
      const before = installIn(view);
      const fresh = await installOf(await engine.base(await findBase(repo), { fresh: true }));
      expect(fresh).not.toBe(before);
      expect([installIn(view), await installOf((await engineOn(folder)).base)]).toEqual([before, fresh]);
    });
  });
});
