import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { readSettings } from '../src/config/settings.ts';
import { examine } from '../src/engine/behaviour/examine.ts';
import { subjectOf, withHosts } from '../src/engine/behaviour/hosts.ts';
import { recordedCalls } from '../src/engine/behaviour/recordings.ts';
import { createEngine } from '../src/engine/engine.ts';
import { python } from '../src/engine/languages/python/index.ts';
import { findBase } from '../src/repo/base-branch.ts';
import { openRepository } from '../src/repo/repository.ts';
import { MODE } from '../src/repo/tree.ts';
import { PAIRS } from './crosshair/pairs.js';

export const title = "Differences in typed Python functions, against CrossHair's diffbehavior";

/** For each tool and pair. Neither's start-up counts: CrossHair's imports, and Sluice's run of the base's tests. */
const SECONDS = 20;

const CONFIRM = `
import importlib, json, sys
def outcome(module, witness):
    names = vars(importlib.import_module(module))
    arguments = eval(f"[{witness}]", names)
    return names["f"](*arguments), repr(arguments)
for name, witness in json.loads(sys.argv[1]):
    assert outcome(f"{name}_before", witness) != outcome(f"{name}_after", witness), f"{name} does not differ"`;

// CrossHair counts time on the processor. It is given the wall clock, which is the one that Sluice is held to.
const CROSSHAIR = `
import os, time
time.process_time = lambda: os.times().elapsed
from crosshair.main import main
main()`;

function writePairs(folder) {
  mkdirSync(folder);
  for (const { name, before, after } of PAIRS) {
    // Both versions take the incumbent's classes, or CrossHair could not pass one argument to both.
    const own = after.replace(/@dataclass\nclass (\w+):\n( {4}.*\n)+/, `from ${name}_before import $1\n`);
    writeFileSync(join(folder, `${name}_before.py`), before);
    writeFileSync(join(folder, `${name}_after.py`), own);
  }
  const witnesses = PAIRS.filter(({ witness }) => witness).map(({ name, witness }) => [name, witness]);
  execFileSync('python3', ['-c', CONFIRM, JSON.stringify(witnesses)], { cwd: folder });
}

function installCrossHair(folder) {
  execFileSync('python3', ['-m', 'venv', folder]);
  execFileSync(join(folder, 'bin/pip'), ['install', '-q', 'crosshair-tool']);
  return join(folder, 'bin/python');
}

function askCrossHair(program, cwd, { name }) {
  const limits = [`--per_condition_timeout=${SECONDS}`, '--max_uninteresting_iterations=1000000'];
  const args = ['-c', CROSSHAIR, 'diffbehavior', ...limits, `${name}_before.f`, `${name}_after.f`];
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, timeout: 10 * SECONDS * 1000 }, (error, stdout, stderr) => {
      if (!/^(Given: |No differences found)/m.test(stdout) && !error?.killed)
        reject(new Error(`CrossHair could not try ${name}: ${stderr}`));
      else resolve(/^Given: /m.test(stdout));
    });
  });
}

/** The one test calls nothing, so Sluice knows no more about the inputs than CrossHair does. */
async function openSluice(folder) {
  mkdirSync(folder);
  for (const { name, before } of PAIRS) writeFileSync(join(folder, `${name}.py`), before);
  writeFileSync(join(folder, 'test_nothing.py'), 'def test_nothing():\n    assert True\n');
  const identity = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.test'];
  for (const args of [
    ['init', '-qb', 'main'],
    ['add', '-A'],
    [...identity, 'commit', '-qm', 'Start'],
  ])
    execFileSync('git', args, { cwd: folder });
  const repo = await openRepository(folder);
  const base = await createEngine({
    repo,
    settings: readSettings({ CONTRIB_RUN_BUDGET: String(availableParallelism()) }),
  }).base(await findBase(repo));
  const suite = await base.suite();

  return async ({ name, before, after }) => {
    const path = `${name}.py`;
    const version = (text) => ({ mode: MODE.file, content: Buffer.from(text) });
    const files = [{ path, before: version(before), after: version(after) }];
    const versions = { suite, files };
    const subject = await subjectOf(versions, path, python);
    const recordings = (await recordedCalls(versions, [subject])).get(path) ?? new Map();
    const started = performance.now();
    const options = { seed: 1, maxDifferences: 1, source: before };
    const { search, branches } = await withHosts(versions, (hosts) => examine(hosts, subject, recordings, options));
    const isInTime = performance.now() - started <= SECONDS * 1000;
    const flags = branches.after.changed.some((id) => !search.reached.has(id));
    return { differs: search.differences.length > 0, isInTime, flags };
  };
}

const listed = (results) => results.map(({ name }) => name).join(', ') || 'none';

export async function run() {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-crosshair-'));
  try {
    writePairs(join(folder, 'pairs'));
    const program = installCrossHair(join(folder, 'venv'));
    const askSluice = await openSluice(join(folder, 'repository'));
    const results = await pLimit(availableParallelism()).map(PAIRS, async (pair) => {
      // Side by side, so that both meet the same load.
      const [own, peer] = await Promise.all([askSluice(pair), askCrossHair(program, join(folder, 'pairs'), pair)]);
      return { ...pair, ...own, peer };
    });

    const [bugs, refactors] = [results.filter(({ witness }) => witness), results.filter(({ witness }) => !witness)];
    const [found, missed] = [true, false].map((is) => bugs.filter((each) => (each.differs && each.isInTime) === is));
    const peerFound = bugs.filter(({ peer }) => peer).length;
    const alarms = refactors.filter(({ differs }) => differs).length;
    return [
      {
        measure: `differences found, of ${bugs.length}, in ${SECONDS} s each`,
        value: String(found.length),
        peer: `CrossHair ${peerFound}`,
        target: 'at least as many',
        holds: found.length >= peerFound,
      },
      { measure: 'missed', value: listed(missed), peer: `CrossHair: ${listed(bugs.filter(({ peer }) => !peer))}` },
      { measure: 'of those, found too late', value: listed(missed.filter(({ differs }) => differs)) },
      { measure: 'of those, flagged as unreached code', value: listed(missed.filter(({ flags }) => flags)) },
      {
        measure: `false alarms on ${refactors.length} refactors`,
        value: String(alarms),
        peer: `CrossHair ${refactors.filter(({ peer }) => peer).length}`,
        target: '0',
        holds: alarms === 0,
      },
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
