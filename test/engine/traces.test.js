import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { branchesNotIn } from '../../src/engine/behaviour/changed.ts';
import { describeBranches, findBranches } from '../../src/engine/languages/javascript/probes/outline/branches.ts';
import { parse } from '../../src/engine/languages/javascript/probes/parse.ts';
import { narrowingTo, regressions, tally } from '../../src/engine/tests/tally.ts';
import { traceKeyOf, tracesIn } from '../../src/engine/tests/trace.ts';
import { fixture as php } from '../languages/fixtures/php.js';
import { fixture as python } from '../languages/fixtures/python.js';
import { engineOn, gateOf, outcomeOf, rulesOf } from '../support/engine.js';
import { edit } from '../support/repos.js';
import { TESTS, TIDY_TEXT, testFile, withTests } from '../support/text-project.js';

const SEEDED = { seed: 1, numRuns: 300 };

describe('a name that holds the time', () => {
  const run = (status, ...names) => names.map((name) => ({ name, file: 'a.js', status }));
  const stamps = [(at) => +at, (at) => at.getUTCMinutes(), (at) => at.toISOString(), (at) => at.toUTCString()];
  const moment = fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true });

  test('is the same test at any moment, which still has to pass, and which a narrower run finds', () => {
    const property = fc.property(fc.constantFrom(...stamps), moment, moment, (stamp, then, now) => {
      const [old, current] = [then, now].map((at) => `dumps ${stamp(at)} whole`);
      const base = tally(run('passed', old));
      expect(regressions(base, run('passed', current))).toEqual([]);
      expect(regressions(base, run('failed', current))).toMatchObject([{ kind: 'failed', name: old, onBase: true }]);
      expect(current).toMatch(RegExp(narrowingTo(base).pattern));
    });
    fc.assert(property, SEEDED);
  });

  test('does not excuse a numbered test that is gone', () => {
    const base = tally(run('passed', 'row 1', 'row 2'));
    expect(regressions(base, run('passed', 'row 1'))).toMatchObject([{ kind: 'missing', name: 'row 2' }]);
    expect(regressions(base, run('passed', 'row 3'))).toHaveLength(1);
  });

  test('does not excuse another row in a table that the change edits', async () => {
    const rows = (row) => withTests(`for (const n of [${row}]) test(\`row \${n}\`, () => {});`);
    const report = await (await engineOn(rows(11))).check({ [TESTS]: rows(6)[TESTS] });
    expect(rulesOf(report, 'unit_tests')).toEqual(['test_missing:flag']);
  });

  test('is neither left out nor held against a change, even one that edits its file', async () => {
    const dated = 'test(`at ${Date.now()}`, () => {});';
    const { check } = await engineOn(withTests(dated));
    const edits = withTests(`${dated}\n// Dated.`);
    const report = await check(
      { [TESTS]: edits[TESTS], 'src/text.js': TIDY_TEXT },
      { taskType: 'refactor', isBrief: true },
    );
    expect([report.verdict, rulesOf(report, 'unit_tests')]).toEqual(['passed', []]);
  });
});

test('notes give the same trace in any order, whatever else is among them', () => {
  const key = traceKeyOf('a.js');
  const notes = [`hit ${key} 2 ["/src/t.js","one"]`, `hit ${key} 2 []`, `call ${key} 2 [1]`, `call ${key} 2 ["b"]`];
  const expected = tracesIn(new Set(notes), ['a.js']);
  expect(expected.get('a.js').reached.get(2)).toEqual([{ file: 't.js', name: 'one' }, {}]);
  const junk = fc.oneof(fc.string(), fc.constantFrom(`call ${key} 2 [1,`, `hit ${traceKeyOf('b.js')} 1 []`));
  const property = fc.property(fc.shuffledSubarray(notes, { minLength: 4 }), fc.array(junk), (some, others) => {
    expect(tracesIn(new Set([...others, ...some]), ['a.js'])).toEqual(expected);
  });
  fc.assert(property, SEEDED);
});

describe('a script that a test starts with variables of its own, and that ends the process, is seen to run', () => {
  const SCRIPTS = {
    JavaScript: {
      'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
      'src/text.js': 'export const slug = 1, count = 1;',
      'say.js': "function say() {\n  console.log('a' + 'b');\n}\nsay();\nprocess.exit(0);\n",
      'test/say.test.js': testFile(`import { execFileSync } from 'node:child_process';
test('says', () => assert.equal(String(execFileSync(process.execPath, ['say.js'], { env: {} })), 'ab\\n'));`).replace(
        /import .*text\.js.*/,
        '',
      ),
    },
    Python: {
      'say.py': "import sys\ndef say():\n    print('a' + 'b')\nsay()\nsys.exit(0)\n",
      'tests/test_say.py': `import subprocess, sys
def test_says():\n    assert subprocess.check_output([sys.executable, "say.py"], env={}) == b"ab\\n"\n`,
    },
    PHP: {
      'say.php': "<?php\nfunction say() {\n  echo 'a' . 'b';\n}\nsay();\nexit(0);\n",
      'tests/SayTest.php': `<?php\nclass SayTest extends PHPUnit\\Framework\\TestCase {
  function testSays() { $this->assertSame('ab', shell_exec('env -i ' . PHP_BINARY . ' say.php')); }\n}\n`,
    },
  };
  for (const [language, files] of Object.entries(SCRIPTS)) {
    test.skipIf({ Python: python.lacking, PHP: php.lacking }[language])(language, async () => {
      const path = Object.keys(files).find((each) => each.startsWith('say.'));
      const report = await (await engineOn(files)).check({ [path]: files[path].replace(/'a' . 'b'/, "'ab'") });
      expect(report.file_evidence, report.summary).toMatchObject([{ done: 'tested', enough: true }]);
      expect(gateOf(report, 'behaviour').evidence.files[0].unreached_lines).toEqual([]);
    });
  }
});

test('a file of 4,000 functions is compared', async () => {
  const each = (n) =>
    `export function add${n}(value) {\n  if (value > ${n}) return value;\n  return value + ${n};\n}\n\n`;
  const text = Array.from({ length: 4000 }, (_, n) => each(n)).join('');
  const { check } = await engineOn({
    ...withTests("import { add1 } from '../src/many.js';\ntest('adds', () => assert.equal(add1(1), 2));"),
    'src/many.js': text,
  });
  const report = await check({ 'src/many.js': edit(text, '> 3777', '>= 3777') }, { taskType: 'refactor', seed: 1 });
  expect([outcomeOf(report), report.summary]).toEqual(['behaviour', expect.stringContaining('add3777(3777)')]);
});

test.each([
  ['enum Status { Draft, Paid, Gone }', 'enum Status { Draft, Gone, Paid }'],
  ['class A { constructor(private path = 1) {} }', 'class A { constructor(private other = 1) {} }'],
])('the name of a member is no local name: %s', (...texts) => {
  const [before, after] = texts.map((text) => {
    const { file } = parse({ path: 'a.ts', text });
    return { branches: describeBranches(file, findBranches(file)) };
  });
  expect(branchesNotIn(before, after).changed).not.toEqual([]);
});
