import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { XMLBuilder } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { parseGettext } from '../../probes/shared/gettext.ts';
import { valueSchema } from '../../src/engine/calls/value.ts';
import { calls as javascript } from '../../src/engine/languages/javascript/calls.ts';
import { decode } from '../../src/engine/languages/javascript/probes/run/decode.ts';
import { encode } from '../../src/engine/languages/javascript/probes/run/encode.ts';
import { calls as php } from '../../src/engine/languages/php/calls.ts';
import { calls as python } from '../../src/engine/languages/python/calls.ts';
import { parseSettings } from '../../src/engine/languages/python/toolchain/project.ts';
import { groupsOf } from '../../src/engine/languages/python/toolchain/requirements.ts';

import { readCaseLines } from '../../src/engine/results/case-lines.ts';

import { readJunit } from '../../src/engine/results/junit.ts';
import { readTap } from '../../src/engine/results/tap.ts';
import { printedValues } from '../../src/release/metrics/sources.ts';
import { changeBetween } from '../../src/repo/change-between.ts';
import { maskedDiff } from '../../src/repo/masked-diff.ts';
import { pathMatcher } from '../../src/repo/path-pattern.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { readTree } from '../../src/repo/tree.ts';
import { changeSince } from '../../src/repo/work-tree-change.ts';
import { isTooDeep } from '../../src/support/json.ts';
import { seeded } from '../support/parsers.js';
import { commit, git, makeRepo, writeFiles } from '../support/repos.js';

const holds = (property, runs) => fc.assert(property, seeded(runs));
const textOf = (characters, limits) => fc.string({ unit: fc.constantFrom(...characters), ...limits });

const testCase = fc.record({
  name: textOf('aя<>&"\'/:😀', { minLength: 1 }),
  status: fc.constantFrom('passed', 'failed', 'skipped'),
});
const JUNIT_CHILD = { failed: { failure: 'no' }, skipped: { skipped: '' } };
const tapLine = ({ name, status }, index) =>
  `${status === 'failed' ? 'not ' : ''}ok ${index + 1} - ${name}${status === 'skipped' ? ' # SKIP' : ''}\n`;

test.each(
  Object.entries({
    JUnit(cases) {
      const testcase = cases.map(({ name, status }) => ({ '@_name': name, ...JUNIT_CHILD[status] }));
      return readJunit(new XMLBuilder({ ignoreAttributes: false }).build({ testsuite: { testcase } }));
    },
    TAP: (cases) => readTap(`${cases.map(tapLine).join('')}1..${cases.length}\n`, 'point'),
    "Sluice's own lines"(cases) {
      const lines = cases.map(({ name, status }) => JSON.stringify({ titles: [name], status }));
      return readCaseLines('Jest', [...lines, '"end"'].join('\n'));
    },
  }),
)('cases that are written as %s are read back', (_, throughReport) => {
  holds(
    fc.property(fc.array(testCase, { minLength: 1 }), (cases) => {
      expect(throughReport(cases).cases).toMatchObject(cases.map((each) => ({ ...each })));
    }),
  );
});

const ANY_VALUE = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
const value = fc.anything({ ...ANY_VALUE, withNullPrototype: true, stringUnit: 'binary', maxDepth: 3, maxKeys: 4 });
const onTheWire = (given) =>
  valueSchema.parse(JSON.parse(JSON.stringify(encode(given, { maxParts: 1e6, isArgument: true }))));

test('a JavaScript value comes back from the wire, and from the call that a report shows', () => {
  holds(
    fc.property(value, (given) => {
      const sent = onTheWire(given);
      expect(decode(sent, {})).toEqual(given);
      expect(new Function(`return (${javascript.showValue(sent)})`)()).toEqual(given);
    }),
    300,
  );
});

const isThere = (program) =>
  Boolean(process.env.CI) || process.env.PATH.split(':').some((at) => existsSync(`${at}/${program}`));

test.for([
  ['python3', python, (shown) => `import json; print(json.dumps([${shown}]))`],
  ['php', php, (shown) => `<?php echo json_encode([${shown}]);`],
])('%s reads the texts that a report shows as they were', ([program, { showValue }, script], { skip }) => {
  skip(!isThere(program), `${program} is not installed`);
  const texts = fc.sample(fc.oneof(fc.string({ unit: 'binary' }), textOf('\'"\\${}\n\r\0 an')), seeded(200));
  const input = script(texts.map((text) => showValue(text)).join(','));
  expect(JSON.parse(execFileSync(program, { input }))).toEqual(texts);
});

test('a diff turns the old text into the new', () => {
  const text = textOf(['a', 'b', '\n', '\n', '-', '+', '\\', '@@', ' ', 'я'], { maxLength: 40, size: 'max' });
  const version = (content) => ({ mode: '100644', content: Buffer.from(content) });
  holds(
    fc.property(text, text, (before, after) => {
      const diff = maskedDiff({ files: [{ path: 'a', before: version(before), after: version(after) }] }, String);
      expect(applyPatch(before, diff)).toBe(after);
    }),
  );
});

test("git's listings give back any names and contents", async () => {
  const name = textOf([...'aя \t\n\r"\'\\*?[:-#😀'], { minLength: 1, maxLength: 6 });
  const file = fc.tuple(name, name, fc.oneof(fc.uint8Array(), fc.constant('0 blob 1\n\r\n')));
  const files = Object.fromEntries(
    fc.sample(file, seeded(60)).map(([a, b, bytes]) => [`${a}.d/${b}`, Buffer.from(bytes)]),
  );
  const cwd = writeFiles(makeRepo({}), files);
  const [repo, base] = [await openRepository(cwd), git(cwd, 'rev-parse', 'HEAD')];
  const contentsOf = (change) => Object.fromEntries(change.files.map(({ path, after }) => [path, after.content]));
  expect(contentsOf(await changeSince(repo, { commit: base }))).toEqual(files);
  const tip = commit(cwd);
  expect(contentsOf(await changeBetween(repo, base, tip))).toEqual(files);
  const sizes = [...(await readTree(repo, tip)).entries].map(([path, { size }]) => [path, size]);
  expect(Object.fromEntries(sizes)).toEqual(
    Object.fromEntries(Object.entries(files).map(([path, { length }]) => [path, length])),
  );
});

test('a path, whatever glob characters it holds, matches itself and what is in it', () => {
  holds(
    fc.property(fc.array(textOf('aя()[]{}!+@|*?^$, ', { minLength: 1 }), { minLength: 1, maxLength: 3 }), (parts) => {
      const matches = pathMatcher(parts.join('/'));
      return matches(parts.join('/')) && matches(`${parts.join('/')}/inner.js`);
    }),
  );
});

test('the nesting of JSON is counted whatever its texts hold', () => {
  const depthOf = (json) =>
    json && typeof json === 'object' ? 1 + Math.max(0, ...Object.values(json).map(depthOf)) : 0;
  holds(
    fc.property(fc.jsonValue({ stringUnit: fc.constantFrom(...'[]{}"\\a') }), (json) => {
      const [text, depth] = [JSON.stringify([json]), depthOf([json])];
      return isTooDeep(text, depth - 1) && !isTooDeep(text, depth);
    }),
  );
});

test('metrics come back as they were printed, after any chatter, and what is no number as null', () => {
  const figures = fc.dictionary(fc.constantFrom('requests', 'error_rate', 'p95_ms'), fc.double({ min: 0 }));
  holds(
    fc.property(figures, textOf('a{}:\n'), (given, chatter) => {
      const printed = `{${Object.entries(given).map(([name, number]) => `"${name}": ${number}`)}}`;
      expect(printedValues(`${chatter}\n${printed}\n`)).toEqual(JSON.parse(JSON.stringify(given)));
    }),
  );
});

test('gettext entries come back as they were written', () => {
  const text = textOf('aя"\\\n\t# n');
  holds(
    fc.property(fc.array(fc.tuple(text, text)), (entries) => {
      const written = entries
        .map((pair) => pair.map((each) => JSON.stringify(each)))
        .map(([id, translation]) => `msgid ${id}\nmsgstr ""\n${translation}\n`);
      expect(parseGettext(written.join('\n')).map(({ fields }) => [...fields.values()])).toEqual(entries);
    }),
  );
});

test("Python's requirements are found alike in a requirements file, setup.py and pyproject.toml", async () => {
  const requirement = fc.stringMatching(/^[a-z][\w.-]{0,8}(\[[a-z]{1,4}\])?([<>=]=\d\.\d)?$/);
  const property = fc.asyncProperty(fc.array(requirement, { minLength: 1 }), async (requirements) => {
    const groups = await groupsOf({
      paths: ['requirements.txt'],
      text: async () => requirements.map((each) => `${each}  # why\r\n\r\n`).join(''),
      setupPy: `setup(install_requires=${JSON.stringify(requirements, null, 2)})`,
      pyproject: { project: { dependencies: requirements } },
    });
    expect(groups.map((group) => group.requirements)).toEqual([requirements, requirements, requirements]);
  });
  await holds(property);
});

test('TOML whose keys nest past the limit is not read', () => {
  const nesting = (depth) => parseSettings('pyproject.toml', `${'a.'.repeat(depth - 1)}a = 1`);
  expect([nesting(64), nesting(65), nesting(64_000)]).toEqual([expect.any(Object), undefined, undefined]);
});
