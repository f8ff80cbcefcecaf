import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { cache, prepared } from '../support/prepared.js';
import { commit, git, makeRepo, newFolder, writeFiles } from '../support/repos.js';

const TOKEN = ['registry', 'Qm4Vx8Lp2Zr6Tn0W'].join('_');
const manifest = (fields) => ({ 'package.json': JSON.stringify({ name: 'project', version: '1.0.0', ...fields }) });
const cacheHolds = (text) => spawnSync('grep', ['-rqF', text, cache.root]).status === 0;

afterEach(() => vi.unstubAllEnvs());

describe('with a registry that wants a token', () => {
  const PACKAGES = {
    'host@1.0.0': {},
    'host@2.0.0': {},
    'plugin@1.0.0': { peerDependencies: { host: '1' } },
  };
  let address;
  const fieldsOf = (id) => ({ name: id.split('@')[0], version: id.split('@')[1], ...PACKAGES[id] });
  const server = createServer((request, response) => {
    const wanted = request.url.slice(1).replace(/\.tgz$/, '');
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end('{}');
    if (wanted in PACKAGES) {
      const files = {
        'package/package.json': JSON.stringify(fieldsOf(wanted)),
        'package/index.js': 'exports.mode = "production";',
      };
      return response.end(execFileSync('tar', ['-cz', '-C', writeFiles(newFolder(), files), 'package']));
    }
    const ids = Object.keys(PACKAGES).filter((id) => fieldsOf(id).name === wanted);
    const versions = ids.map((id) => [
      fieldsOf(id).version,
      { ...fieldsOf(id), dist: { tarball: `http://${address}/${id}.tgz` } },
    ]);
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ name: wanted, versions: Object.fromEntries(versions) }));
  });
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    address = `127.0.0.1:${server.address().port}`;
  });
  afterAll(() => server.close());

  function useNpmrc(token) {
    const npmrc = `; mine\r\nprefix=/nowhere\r\nregistry = http://${address}/\r\nnoproxy=127.0.0.1\r\n//${address}/:_authToken=${token}\r\n`;
    vi.stubEnv('npm_config_userconfig', join(writeFiles(newFolder(), { npmrc }), 'npmrc'));
    for (const name of ['npm_config_registry', 'NPM_CONFIG_REGISTRY', 'NPM_CONFIG_USERCONFIG'])
      vi.stubEnv(name, undefined);
  }

  test("the owner's settings reach the install, and no credential stays", async () => {
    useNpmrc('${OWNER_TOKEN}');
    vi.stubEnv('OWNER_TOKEN', TOKEN);
    vi.stubEnv('NODE_ENV', 'production');
    vi.stubEnv('DEPLOY_PASSWORD', 'exports');
    vi.stubEnv('NOT_LISTED', 'private');
    const scripts = { postinstall: 'cp ~/.npmrc left.npmrc && env >left.env' };
    const repo = makeRepo(manifest({ dependencies: { host: '1' }, scripts }));
    const { sh, env } = await prepared(repo, { config: { prepare_env: ['NODE_ENV', 'DEPLOY_PASSWORD'] } });

    expect((await sh(`node -p 'require("host").mode'`)).output).toBe('production\n');
    const { output } = await sh('cat left.npmrc left.env');
    expect(output).toContain('NODE_ENV=production');
    expect(output).toContain('_authToken="xxx');
    expect(output).not.toMatch(/exports|private|nowhere/);
    expect(cacheHolds(TOKEN)).toBe(false);
    expect(JSON.stringify(env)).not.toMatch(/production|127\.0\.0\.1/);
  });

  test('a refusal names the command and the mend, and is not remembered', async () => {
    const repo = makeRepo(manifest({ dependencies: { host: '2' } }));
    useNpmrc('out-of-date-1234');
    await expect(prepared(repo)).rejects.toMatchObject({
      message: expect.stringContaining('`npm install` exited with 1'),
      detail: expect.stringContaining('E401'),
      mend: expect.stringContaining('prepare_env'),
    });
    useNpmrc(TOKEN);
    expect((await prepared(repo)).steps).toEqual(['Preparing: npm install']);
  });

  test('output hides credentials', async () => {
    useNpmrc(TOKEN);
    vi.stubEnv('HTTPS_PROXY', `http://me:sesame@${address}`);
    const error = await prepared(makeRepo(manifest({})), { command: 'cat ~/.npmrc; echo $HTTPS_PROXY; false' }).catch(
      (thrown) => thrown,
    );
    expect(error.detail).toMatch(/_authToken[\s\S]*me:x+@/);
    expect(error.detail).not.toContain(TOKEN);
    expect(cacheHolds(TOKEN)).toBe(false);
  });

  test('a conflict between peers, or over the version of Node.js, does not stop it', async () => {
    useNpmrc(TOKEN);
    const files = {
      ...manifest({ dependencies: { host: '2', plugin: '1' }, engines: { node: '>=99' } }),
      '.npmrc': 'engine-strict=true',
    };
    expect((await (await prepared(makeRepo(files))).sh('ls node_modules')).output).toBe('host\nplugin\n');
  });
});

test('with nothing to install there are no layers, and node and npm start', async () => {
  const { layers, steps, sh } = await prepared(makeRepo(manifest({ scripts: { test: 'node -p 6*7' } })));
  expect([layers, steps]).toEqual([[], []]);
  expect((await sh('npm test')).output).toContain('42');
});

test("it runs in a clone with the base's tags and nothing else of the owner's", async () => {
  const repo = makeRepo({ ...manifest({}), 'src/a.js': '1' });
  git(repo, 'tag', '-am', 'One', 'v1');
  commit(repo, { 'src/a.js': '2' });
  git(repo, 'remote', 'add', 'origin', 'https://example.test/private.git');
  writeFiles(repo, { 'src/a.js': 'uncommitted', '.git/hooks/post-checkout': '' });
  const command = `seen=$(git describe; git status -s; cat src/a.js; ls .git/hooks; grep -rlF -e example.test -e ${repo} .git); echo "$seen" >src/seen; echo 3 >src/a.js`;
  const { layers, sh } = await prepared(repo, { command });
  expect((await sh('cat src/seen src/a.js')).output).toMatch(/^v1-1-g\w+\n2\n2$/);
  expect(readdirSync(layers[0], { recursive: true })).toEqual(['src', 'src/seen']);
});

test('a shallow clone is enough', async () => {
  const [origin, shallow] = [makeRepo(manifest({})), newFolder()];
  commit(origin);
  git(shallow, 'clone', '-q', '--depth=1', `file://${origin}`, '.');
  const { sh } = await prepared(shallow, { command: 'git rev-list --count HEAD >count' });
  expect((await sh('cat count')).output).toBe('1\n');
});

test('the host follows no link that the install leaves', async () => {
  const outside = writeFiles(newFolder(), { 'a.js': TOKEN });
  vi.stubEnv('A_TOKEN', TOKEN);
  const command = `rm -r src && ln -s ${outside} src && ln -s ${outside}/a.js link && mkdir -m 0 closed`;
  const { layers } = await prepared(makeRepo({ ...manifest({}), 'src/a.js': '' }), {
    command,
    config: { prepare_env: ['A_TOKEN'] },
  });
  expect(readFileSync(join(outside, 'a.js'), 'utf8')).toBe(TOKEN);
  expect(existsSync(join(layers[0], 'src'))).toBe(false);
});

test('it runs again only when something that it reads changes', async () => {
  const scripts = { postinstall: 'node tools/after.js' };
  const repo = makeRepo({ ...manifest({ scripts }), 'tools/after.js': '' });
  const runsAfter = async (files, fresh) => {
    commit(repo, files);
    return (await prepared(repo, { command: 'touch made', fresh })).steps.length === 1;
  };
  expect(await runsAfter({})).toBe(true);
  expect(
    await runsAfter({
      'src/a.js': '',
      ...manifest({ version: '2.0.0', description: 'New', scripts: { ...scripts, lint: 'xo' } }),
    }),
  ).toBe(false);
  expect(await runsAfter({}, true)).toBe(true);
  for (const path of ['tools/after.js', 'patches/a.patch', '.npmrc', 'packages/a/package.json', 'package-lock.json']) {
    expect(await runsAfter({ [path]: '{}' }), path).toBe(true);
  }
  expect(await runsAfter(manifest({ scripts, overrides: { a: '1' } }))).toBe(true);
});

test.each(['pnpm@10.14.0', 'yarn@1.22.22', 'yarn@4.9.2'])(
  '%s works later without a network, on one copy of the code',
  async (packageManager) => {
    const scripts = { show: `node -p "require('local')"` };
    const repo = makeRepo({
      ...manifest({ packageManager, scripts, dependencies: { local: 'file:./local' } }),
      'local/package.json': '{ "name": "local", "version": "1.0.0" }',
      'local/index.js': 'module.exports = "base";',
    });
    const { sh, layers } = await prepared(repo);
    const { output } = await sh(
      `echo 'module.exports = "changed"' >local/index.js && ${packageManager.slice(0, 4)} run show`,
    );
    expect(output).toMatch(/^changed$/m);
    expect(readdirSync(layers[0])).not.toContain('.pnpm-store');
  },
);
