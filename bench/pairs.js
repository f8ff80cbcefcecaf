import { execFile } from 'node:child_process';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gitIn } from '../src/repo/git.ts';
import { PACKAGE_ROOT } from '../src/support/package.ts';
import { inScratch, median, ms } from './support/measure.js';

export const title = 'Releases of npm packages as incumbent and candidate (model-labelled)';

const exec = promisify(execFile);

/** The tests make the package's ordinary calls and assert nothing, so only `behaviour` can tell the versions apart. */
function testsFor({ calls }) {
  const call = ({ export: name, args }) =>
    `test('call', () => { try { (lib[${JSON.stringify(name)}] ?? lib.default[${JSON.stringify(name)}])(...${JSON.stringify(args)}); } catch {} });`;
  return `import { test } from 'node:test';\nimport * as lib from '../index.js';\n${calls.map(call).join('\n')}\n`;
}

async function check(pair, folder, installed) {
  const versionOf = (side) => join(installed, 'node_modules', aliasOf(pair, side), pair.file);
  await mkdir(join(folder, 'test'), { recursive: true });
  await writeFile(
    join(folder, 'package.json'),
    JSON.stringify({ type: pair.module === 'esm' ? 'module' : 'commonjs' }),
  );
  await writeFile(join(folder, 'index.js'), await readFile(versionOf('old')));
  await writeFile(join(folder, 'test/calls.test.mjs'), testsFor(pair));
  const git = gitIn(folder);
  await git.text(['init', '-qb', 'main']);
  await git.text(['add', '.']);
  await git.text(['-c', 'user.name=Bench', '-c', 'user.email=bench@sluice.invalid', 'commit', '-qm', 'Start']);
  const args = [
    join(PACKAGE_ROOT, 'dist/sluice.js'),
    'check',
    '--json',
    '--seed',
    '1',
    '--file',
    'index.js',
    '--candidate',
    versionOf('new'),
  ];
  const { stdout } = await exec(process.execPath, args, { cwd: folder }).catch((failed) => failed);
  return JSON.parse(stdout);
}

const aliasOf = (pair, side) => `${pair.package}-${pair[side]}`.replace(/[@/]/g, '');

export const run = () =>
  inScratch(async (scratch) => {
    const pairs = JSON.parse(await readFile(join(import.meta.dirname, 'data/pairs.json'), 'utf8'));
    const versions = pairs.flatMap((pair) =>
      ['old', 'new'].map((side) => [aliasOf(pair, side), `npm:${pair.package}@${pair[side]}`]),
    );
    await writeFile(join(scratch, 'package.json'), JSON.stringify({ dependencies: Object.fromEntries(versions) }));
    await exec('npm', ['install', '--ignore-scripts', '--legacy-peer-deps'], { cwd: scratch });

    const results = [];
    for (const [index, pair] of pairs.entries())
      results.push({ ...pair, report: await check(pair, join(scratch, `pair-${index}`), scratch) });
    const labelled = (label) => results.filter((result) => result.label === label);
    const where = (list, wanted) => list.filter(({ report }) => wanted(report));
    const named = (list) =>
      list.length > 0 ? list.map((pair) => `${pair.package} ${pair.old}–${pair.new}`).join(', ') : undefined;
    const [differing, same] = [labelled('differs'), labelled('same')];
    const missed = where(differing, (report) => report.reject_code !== 'behaviour');
    const alarms = where(same, (report) => report.verdict === 'rejected');
    const unsure = where(same, (report) => report.verdict === 'inconclusive');
    const gateTime = median(
      results.flatMap(({ report }) => report.gates.find(({ gate }) => gate === 'behaviour')?.duration_ms ?? []),
    );
    return [
      {
        measure: 'counterexamples',
        value: `${differing.length - missed.length} of ${differing.length}`,
        peer: named(missed),
        target: '85%',
        holds: missed.length <= 0.15 * differing.length,
      },
      {
        measure: 'false alarms',
        value: `${alarms.length} of ${same.length}`,
        peer: alarms.map((pair) => `${named([pair])}: ${pair.report.summary}`).join('; '),
        target: 'none',
        holds: alarms.length === 0,
      },
      { measure: 'true refactors left inconclusive', value: `${unsure.length} of ${same.length}`, peer: named(unsure) },
      { measure: 'median time of the gate, with nothing cached', value: ms(gateTime) },
    ];
  });
