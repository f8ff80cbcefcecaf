// How often the `benchmark` gate's measurement is wrong on a busy machine.

import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { readSettings } from '../src/config/settings.ts';
import { subjectOf } from '../src/engine/behaviour/hosts.ts';
import { recordedCalls } from '../src/engine/behaviour/recordings.ts';
import { measure, overall } from '../src/engine/benchmark/measure.ts';
import { createEngine } from '../src/engine/engine.ts';
import { languageOf } from '../src/engine/languages/index.ts';
import { findBase } from '../src/repo/base-branch.ts';
import { openRepository } from '../src/repo/repository.ts';
import { MODE } from '../src/repo/tree.ts';
import { median } from './support/measure.js';

export const title = 'The benchmark gate on a busy machine';

const RUNS = 40;
const PATH = 'src/digest.js';

const source = (rounds) => `/** @param {string} text */
export function digest(text) {
  let state = text.length;
  for (let round = 0; round < ${rounds}; round++) {
    for (let step = 0; step < 16; step++) state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + round;
  }
  return state >>> 0;
}

/** @param {string} text */
export function initial(text) {
  return text.trim().charAt(0).toUpperCase();
}
`;

const FILES = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  [PATH]: source(100),
  'test/digest.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { digest, initial } from '../src/digest.js';
test('digests', () => assert.notEqual(digest('one'), digest('three')));
test('finds the initial', () => assert.equal(initial(' moon'), 'M'));
`,
};

/** Keeps a core busy until its stdin closes, so that it cannot outlive this process. */
const SPIN = `process.stdin.on('end', process.exit).resume();
(function spin() { for (const end = Date.now() + 50; Date.now() < end; ); setImmediate(spin); })();`;

async function baseIn(folder) {
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const git = (...args) => execFileSync('git', ['-C', folder, ...args]);
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('-c', 'user.name=Sluice', '-c', 'user.email=bench@sluice.invalid', 'commit', '--no-gpg-sign', '-qm', 'Start');
  const repo = await openRepository(folder);
  return createEngine({ repo, settings: readSettings({}) }).base(await findBase(repo));
}

export async function run() {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-bench-'));
  const base = await baseIn(folder);
  const suite = await base.suite();
  async function changedTo(text) {
    const versions = { suite, files: [{ path: PATH, after: { mode: MODE.file, content: Buffer.from(text) } }] };
    return { versions, subject: await subjectOf(versions, PATH, languageOf(PATH)) };
  }
  const subjects = { same: await changedTo(`// Digests.\n${source(100)}`), slower: await changedTo(source(130)) };
  const recordings = (await recordedCalls(subjects.same.versions, [subjects.same.subject])).get(PATH);

  const load = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ['-e', SPIN]));
  const results = { same: [], slower: [] };
  try {
    for (let seed = 1; seed <= RUNS; seed++) {
      const both = Object.entries(subjects).map(async ([name, { versions, subject }]) => {
        const started = performance.now();
        const measured = await measure(versions, subject, recordings, seed);
        if (measured.status !== 'timed') throw new Error(`Nothing was timed: ${measured.cause}`);
        results[name].push({ ...overall(measured.timings), seconds: (performance.now() - started) / 1000 });
      });
      await Promise.all(both);
    }
  } finally {
    for (const child of load) child.kill();
    rmSync(folder, { recursive: true, force: true });
  }

  const wrong = results.same.filter(({ speed }) => speed === 'slower' || speed === 'faster').length;
  const caught = results.slower.filter(({ speed }) => speed === 'slower').length;
  const medianOf = (name, key, digits) => median(results[name].map((each) => each[key])).toFixed(digits);
  return [
    {
      measure: 'only a comment differs: rejected or called faster',
      value: `${wrong} of ${RUNS}`,
      target: 'at most 2 of 40',
      holds: wrong <= 2,
    },
    {
      measure: '30% more work: rejected',
      value: `${caught} of ${RUNS}`,
      target: 'at least 36 of 40',
      holds: caught >= 36,
    },
    { measure: 'median ratios', value: `${medianOf('same', 'ratio', 3)} and ${medianOf('slower', 'ratio', 3)}` },
    {
      measure: 'median time for a verdict',
      value: `${medianOf('same', 'seconds', 1)} s and ${medianOf('slower', 'seconds', 1)} s`,
    },
  ];
}
