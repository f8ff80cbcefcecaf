import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readSettings } from '../src/config/settings.ts';
import { createEngine } from '../src/engine/engine.ts';
import { triedMutantsOf } from '../src/engine/mutants/survivors.ts';
import { findBase } from '../src/repo/base-branch.ts';
import { openRepository } from '../src/repo/repository.ts';

export const title = 'Time per mutant, against StrykerJS';

const FILE = 'src/pricing.js';
const TESTS = 'test/pricing.test.js';
const RUNNERS = { mocha: '11', jest: '29', vitest: '3', vite: '6' };
const PEERS = ['core', 'mocha-runner', 'tap-runner', 'jest-runner', 'vitest-runner'].map(
  (name) => `@stryker-mutator/${name}@9`,
);
const MOST = 0.5;

const withGlobals = (text) => text.replace(/^.*'node:test'.*\n/m, '').replace(/^test\(/gm, 'it(');

/** Jest runs CommonJS unless it is given a compiler. */
function asCommonJs(text) {
  const names = Array.from(text.matchAll(/^export \w+ (\w+)/gm), ([, name]) => name);
  const required = withGlobals(text).replace(/^import (.*) from (.*);/gm, 'const $1 = require($2);');
  return `${required.replace(/^export /gm, '')}${names.length > 0 ? `module.exports = { ${names} };\n` : ''}`;
}

const SUITES = {
  'node:test': { command: 'node --test', peer: { testRunner: 'tap', tap: { testFiles: [TESTS] } } },
  Mocha: { command: 'mocha', packages: ['mocha'], rewrite: withGlobals, peer: { testRunner: 'mocha' } },
  Vitest: {
    command: 'vitest run',
    packages: ['vitest', 'vite'],
    rewrite: (text) => text.replace("'node:test'", "'vitest'"),
    peer: { testRunner: 'vitest' },
  },
  Jest: { command: 'jest', packages: ['jest'], type: 'commonjs', rewrite: asCommonJs, peer: { testRunner: 'jest' } },
};

const exec = (cwd, program, ...args) => execFileSync(program, args, { cwd, stdio: 'pipe' });

/** The sample's source, with the tests of one file. */
function makeProject(folder, { command, packages = [], type = 'module', rewrite = (text) => text }) {
  const sample = join(import.meta.dirname, '../sample/repository');
  for (const path of [...readdirSync(join(sample, 'src')).map((name) => `src/${name}`), TESTS]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), rewrite(readFileSync(join(sample, path), 'utf8')));
  }
  const devDependencies = Object.fromEntries(packages.map((name) => [name, RUNNERS[name]]));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ type, scripts: { test: command }, devDependencies }));
  writeFileSync(join(folder, 'sluice.yaml'), 'mutants: 1000\n');
  exec(folder, 'git', 'init', '-qb', 'main');
  exec(folder, 'git', 'add', '.');
  exec(folder, 'git', '-c', 'user.name=Bench', '-c', 'user.email=bench@example.test', 'commit', '-qm', 'Start');
}

async function timed(work) {
  const started = performance.now();
  const { mutants, killed } = await work();
  const each = (performance.now() - started) / mutants;
  return { each, text: `${each.toFixed(1)} ms (${mutants} mutants, ${killed} killed)` };
}

/** Both times start with the tool loaded and the project installed, and take in the unmutated runs. */
async function sluice(folder, dataDir) {
  const repo = await openRepository(folder);
  const engine = createEngine({ repo, settings: readSettings({ CONTRIB_RUN_BUDGET: '1', CONTRIB_DATA_DIR: dataDir }) });
  const base = await engine.base(await findBase(repo));
  await base.workspace();
  return timed(async () => {
    const { results } = await triedMutantsOf(base, await base.suite(), FILE);
    return { mutants: results.length, killed: results.filter((result) => result === 'killed').length };
  });
}

async function stryker(folder, peers, options) {
  const { Stryker } = await import(pathToFileURL(createRequire(join(peers, 'x')).resolve('@stryker-mutator/core')));
  symlinkSync(join(peers, 'node_modules'), join(folder, 'node_modules'));
  const here = process.cwd();
  process.chdir(folder);
  const fastest = {
    coverageAnalysis: 'perTest',
    concurrency: 1,
    reporters: [],
    logLevel: 'off',
    disableTypeChecks: false,
  };
  const plugins = [`@stryker-mutator/${options.testRunner}-runner`];
  return timed(async () => {
    const results = await new Stryker({ ...fastest, ...options, plugins, mutate: [FILE] }).runMutationTest();
    return { mutants: results.length, killed: results.filter(({ status }) => /Killed|Timeout/.test(status)).length };
  }).finally(() => process.chdir(here));
}

export async function run() {
  const scratch = mkdtempSync(join(tmpdir(), 'sluice-bench-'));
  try {
    const peers = join(scratch, 'peers');
    mkdirSync(peers);
    exec(
      peers,
      'npm',
      'install',
      '--prefix',
      peers,
      '--ignore-scripts',
      '--no-audit',
      '--prefer-offline',
      ...Object.entries(RUNNERS).map((each) => each.join('@')),
      ...PEERS,
    );
    const rows = [];
    for (const [index, [name, suite]] of Object.entries(SUITES).entries()) {
      const folder = join(scratch, `project-${index}`);
      makeProject(folder, suite);
      const own = await sluice(folder, join(scratch, `data-${index}`));
      const peer = await stryker(folder, peers, suite.peer);
      rows.push({
        measure: `${FILE} under ${name}`,
        value: `${(own.each / peer.each).toFixed(2)}× at ${own.text}`,
        peer: `StrykerJS with its ${suite.peer.testRunner} runner ${peer.text}`,
        target: `${MOST}×`,
        holds: own.each <= MOST * peer.each,
      });
    }
    return rows;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
