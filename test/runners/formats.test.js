import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readAnyReport } from '../../src/engine/results/any.ts';
import { readCaseLines } from '../../src/engine/results/case-lines.ts';
import { readJunit } from '../../src/engine/results/junit.ts';
import { readTap } from '../../src/engine/results/tap.ts';
import { savedOnWindows } from '../support/content.js';

const summary = ({ cases }) => cases.map(({ name, status }) => `${status} ${name}`);
const SEEDED = { seed: 7, numRuns: 300 };

describe('JUnit XML', () => {
  const XML = `<?xml version="1.0"?>
<testsuites failures="0">
  <testcase name="top" classname="test"/>
  <testsuite name="outer"><testsuite name="inner">
    <testcase name="a &lt; b &#233;" classname="inner" file="/src/a.js"><failure message="\x1b[31mwrong\x00">at f (/src/a.js:3:1)</failure></testcase>
    <testcase name="007"><error><![CDATA[<!DOCTYPE html> is not JSON]]></error></testcase>
    <testcase name="later"><skipped/><failure/></testcase>
  </testsuite></testsuite>
</testsuites>`;

  test('cases are read at any depth, whatever the counters say', () => {
    const report = readJunit(XML);
    expect(summary(report)).toEqual([
      'passed test > top',
      'failed outer > inner > a < b é',
      'failed outer > inner > 007',
      'skipped outer > inner > later',
    ]);
    expect(report.cases[1]).toMatchObject({ file: 'a.js', message: 'wrong', location: { file: 'a.js', line: 3 } });
    expect(readJunit(savedOnWindows(XML))).toEqual(report);
  });

  test('a cut file is never read', () => {
    for (let length = 1; length < XML.length; length++)
      expect(readJunit(XML.slice(0, length)).status).toBe('unreadable');
  });

  test.each([
    ['entities', '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><testsuite name="&c;"/>', /document type/],
    ['deep nesting', `${'<testsuite>'.repeat(5000)}${'</testsuite>'.repeat(5000)}`, /nest/i],
    ['another document', '<html></html>', /testsuite/],
  ])('refuses %s', (_, xml, cause) => {
    expect(readJunit(xml)).toMatchObject({ status: 'unreadable', cause: expect.stringMatching(cause) });
  });

  test('thousands of escaped characters are ordinary', () => {
    const xml = `<testsuite>${'<testcase name="&quot;a&quot; &gt; b"/>'.repeat(5000)}</testsuite>`;
    expect(readJunit(xml).cases.at(-1).name).toBe('"a" > b');
  });

  test.each(['/etc/passwd', '../a.js', '/src/../a.js', '.git/config'])('%s is no file of the tree', (file) => {
    expect(readJunit(`<testsuite><testcase name="a" file="${file}"/></testsuite>`).cases[0].file).toBeUndefined();
  });
});

describe('TAP', () => {
  const NESTED = `TAP version 14
# Subtest: sums
    ok 1 - adds
    not ok 2 - carries
      ---
      expected: 42
      actual: 41
      at: { file: test/a.js, line: 9 }
      ...
    1..2
not ok 1 - sums # time=4ms
ok 2 - later # SKIP no network
not ok 3 - some day # TODO
1..3
`;

  test('subtests, skips and diagnostics', () => {
    const report = readTap(NESTED, 'point');
    expect(summary(report)).toEqual([
      'passed sums > adds',
      'failed sums > carries',
      'skipped later',
      'skipped some day',
    ]);
    expect(report.cases[1]).toMatchObject({
      message: 'expected: 42\nactual: 41',
      location: { file: 'test/a.js', line: 9 },
    });
    expect(readTap(NESTED.replaceAll('\n', '\r\n'), 'point')).toEqual(report);
    expect(summary(readTap(NESTED, 'subtest'))).toEqual(['failed sums', 'skipped later', 'skipped some day']);
  });

  test.each([
    ['1..2\nok 1 - a\n', /planned 2 tests and ran 1/],
    ['1..1\nok 1 - a\nok 2 - b\n', /planned 1 tests and ran 2/],
    ['ok 1 - a\n', /without a plan/],
    ['1..1\nok 1 - a\nBail out! no database\n', /no database/],
    ['TAP version 13\n# a\n', /without a plan/],
    ['# Subtest: a\n    ok 1 - b\n    1..1\nnot ok 1 - a\n1..1\n', /^a$/],
  ])('%j has failed', (tap, message) => {
    expect(readTap(tap, 'point').cases.at(-1)).toMatchObject({
      status: 'failed',
      message: expect.stringMatching(message),
    });
  });

  test('documents may follow one another, among other output', () => {
    const tap = '> a script\nTAP version 13\nok 1 a\n1..1\nnoise\nTAP version 13\nok 1 b\n1..1\n';
    expect(summary(readTap(tap, 'point'))).toEqual(['passed a', 'passed b']);
  });

  const ofAnyCommand = (stdout) => summary(readAnyReport({ report: '', stdout }));

  test.each(['started', 'ok, closed', 'ok then', 'ok 200', 'not ok yet', '  ---', '    ---', '50%\r99%', 'a\u2028b'])(
    'a logged %j alters no result, wherever it stands',
    (logged) => {
      const streams = {
        'TAP version 13\n# adds\nok 1 is 2\nok 2 is 3\n# carries\nnot ok 3 is 4\n\n1..3\n# tests 3': [
          'passed adds',
          'failed carries',
        ],
        '1..2\nok 1 - a\nok 2 - b': ['passed a', 'passed b'],
        'ok 1 - a\n# Subtest: b\n    ok 1 - c\n    ok 2 - d\n    1..2\nok 2 - b\n1..2': [
          'passed a',
          'passed b > c',
          'passed b > d',
        ],
      };
      for (const [stream, cases] of Object.entries(streams)) {
        const lines = stream.split('\n');
        for (let at = 0; at <= lines.length; at++) {
          const stdout = lines.toSpliced(at, 0, logged).join('\n');
          expect(ofAnyCommand(stdout), stdout).toEqual(cases);
        }
      }
    },
  );

  test('streams of any two shapes in a row are counted apart', () => {
    const shapes = {
      '1..1\nok 1 - a\n': ['passed a'],
      'ok 1 - b\nok 2 - c\n1..2\n': ['passed b', 'passed c'],
      'TAP version 13\n# d\nok 1 is 2\n1..1\n# ok\n': ['passed d'],
      '# Subtest: e\n    ok 1 - f\n    1..1\nok 1 - e\n1..1\n': ['passed e > f'],
      '1..0 # SKIP nothing here\n': [],
      'ok - g\n1..1\n': ['passed g'],
    };
    for (const [first, one] of Object.entries(shapes))
      for (const [second, other] of Object.entries(shapes))
        expect(ofAnyCommand(first + second), first + second).toEqual([...one, ...other]);
  });

  test('diagnostics and nesting are bounded', () => {
    const keys = Array.from({ length: 100_000 }, (_, index) => `  k${index}: 1\n`).join('');
    expect(summary(readTap(`not ok 1 a\n  ---\n${keys}  ...\nok 2 b\n1..2\n`, 'point'))).toEqual([
      'failed a',
      'passed b',
    ]);
    expect(readTap(`1..1\n${' '.repeat(400)}ok 1\n`, 'point').status).toBe('unreadable');
  });

  test('a stream with a failing point never reads as all passed', () => {
    const lines = fc.array(
      fc.constantFrom(
        'ok',
        'ok 1 - a',
        '1..2',
        '# a',
        '  ---',
        '  ...',
        '    ok 1',
        '',
        'TAP version 13',
        '# Subtest: b',
      ),
    );
    fc.assert(
      fc.property(lines, lines, fc.constantFrom('point', 'subtest', 'comment'), (before, after, unit) => {
        const report = readTap([...before, 'not ok 1 - b', ...after].join('\n'), unit);
        return report.status === 'unreadable' || report.cases.some(({ status }) => status === 'failed');
      }),
      SEEDED,
    );
  });
});

test('no text makes a reader throw', () => {
  const readers = [
    readJunit,
    (text) => readTap(`1..1\n${text}`, 'point'),
    (text) => readCaseLines('Mocha', `${text}\n"end"`),
  ];
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.json()), (text) =>
      readers.every((read) => ['read', 'absent', 'unreadable'].includes(read(text).status)),
    ),
    SEEDED,
  );
});

test('a report that stops before its end is unreadable', () => {
  expect(readCaseLines('node:test', '{"titles":["a"],"status":"passed"}\n').status).toBe('unreadable');
});

test("brittle's subtests have no plan, and a time in their names", () => {
  const tap = 'TAP version 13\n\n# drains\n    ok 1 - all drained\nok 1 - drains # time = 0.47ms\n\n1..1\n';
  expect(summary(readTap(tap, 'point'))).toEqual(['passed drains > all drained']);
});
