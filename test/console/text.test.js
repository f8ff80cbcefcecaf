import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { parse } from 'parse5';
import { expect, test } from 'vitest';
import { highlight } from '../../src/server/console/evidence/highlight.ts';
import { readDiff } from '../../src/server/console/evidence/read-diff.ts';
import { SCREENS } from '../../src/server/console/index.ts';
import { csvText } from '../../src/server/csv.ts';
import { sluice } from '../support/cli.js';
import { diffOf, fillConsole, serveConsole } from '../support/console.js';

const HOSTILE = `=1+1;@SUM(A1)\t+2"'><mark onclick=x>MARKUP</textarea></title><script>alert(1)</script>\u001b[2J\u001b]0;t\u0007\u009b\u202e\r-3\n=4`;
const OBEYED = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;

const elementsOf = (node) => [node, ...(node.childNodes ?? []).flatMap(elementsOf)];
const textOf = (node) =>
  elementsOf(node)
    .map((each) => each.value ?? '')
    .join('');

test("markup, formulas and escapes in agents' fields stay text in pages, exports and the terminal", async () => {
  const server = await serveConsole();
  const { pages, ids } = await fillConsole(server, HOSTILE);
  const owner = await server.session();

  const lists = SCREENS.map(({ view }) => view.path).filter((path) => !path.includes(':'));
  const quiet = [];
  for (const path of [...lists, ...pages]) {
    const { status, headers, text } = await owner.get(path);
    expect([status, headers['content-security-policy']], path).toEqual([
      200,
      expect.stringMatching(/^default-src 'none'(?!.*unsafe)/),
    ]);
    const document = parse(text);
    const foreign = elementsOf(document).filter(
      ({ tagName, attrs = [] }) =>
        tagName === 'mark' ||
        (tagName === 'script' && !attrs.some(({ value }) => value.startsWith('/assets/'))) ||
        attrs.some(({ name, value }) => /^on|^style$/.test(name) || (name === 'href' && !/^[/#]/.test(value))),
    );
    expect(
      foreign.map(({ tagName }) => tagName),
      path,
    ).toEqual([]);
    const shown = elementsOf(document).filter(({ parentNode }) => parentNode?.tagName !== 'textarea');
    expect(shown.map(({ value }) => value ?? '').join(''), path).not.toMatch(OBEYED);
    if (!textOf(document).includes('<mark')) quiet.push(path);
    expect((await server.admin(path)).status, path).toBe(200);
  }
  expect(quiet).toEqual(['/runs', '/invites', '/review-graph', '/overview', '/switches', '/admins']);

  for (const { path } of SCREENS.flatMap(({ exports = [] }) => exports)) {
    const { text } = await owner.get(path);
    const rows = parseCsv(text);
    expect(rows.length, path).toBeGreaterThan(1);
    for (const cell of rows.flat())
      expect(cell, path).not.toMatch(new RegExp(`${OBEYED.source}|(^|[;\t\n])[ "]*[=+@-]`, 'u'));
  }

  const commands = [
    ['queue'],
    ['agents', 'list'],
    ['webhooks', 'list'],
    ['show', ids.waiting],
    ['show', ids.inBeta],
    ['show', ids.task],
  ];
  for (const args of commands) {
    const { stdout, stderr } = await sluice(args, { cwd: server.folder });
    expect(stdout, `${args} ${stderr}`).toContain('<mark');
    expect(stdout + stderr, args.join(' ')).not.toMatch(OBEYED);
  }
});

test('a cell never starts like a formula, and numbers stay numbers', () => {
  const risky = fc.string({ unit: fc.constantFrom(...'=+-@;, \t\r\n"a＝\u00a0') });
  const property = fc.property(risky, (text) => {
    const [, [cell, number]] = parseCsv(csvText(['text', 'number'], [{ text, number: -2 }]));
    expect([/(^|[;\t\n])[\s"]*[=+\-@＝]/.test(cell), number]).toEqual([false, '-2']);
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});

test("a diff's rows spell both versions exactly, whatever the code and its language", () => {
  const line = fc.string({
    unit: fc.constantFrom(...'ab1 "\'`/*#<>?${}\\-+@\f\u2028é', '--- a/x', '@@ -1 +1 @@', '<?php '),
    maxLength: 12,
  });
  const name = fc.constantFrom('a.js', 'a.ts', 'a.py', 'a.php', 'a.md', 'a.html', 'a.yaml', 'a.txt', 'a b\n"é".js');
  const property = fc.property(
    name,
    fc.array(line, { maxLength: 6 }),
    fc.array(line, { minLength: 1, maxLength: 6 }),
    (path, old, now) => {
      const [file] = readDiff(diffOf(path, ...[old, now].map((lines) => lines.map((each) => `${each}\n`).join(''))));
      expect(file.path).toBe(path);
      for (const { before, after, tokens } of file.rows) {
        const text = tokens.map((token) => token.text).join('');
        if (before) expect(text).toBe(old[before - 1]);
        if (after) expect(text).toBe(now[after - 1]);
      }
      const count = (kind) => file.rows.filter((row) => row.kind === kind).length;
      expect(count('added') - count('removed')).toBe(now.length - old.length);
    },
  );
  fc.assert(property, { seed: 8, numRuns: 150 });
});

test('a diff with a line that has no place is left to be shown as it is', () => {
  const diff = diffOf('a.js', 'a\n', 'b');
  expect(readDiff(diff)[0].rows.map(({ kind }) => kind)).toEqual(['hunk', 'removed', 'added', 'remark']);
  expect(readDiff(diff + diffOf('b.sh', 'a\n', 'a\n', '100755') + diff).map(({ path, mode }) => [path, mode])).toEqual([
    ['a.js', undefined],
    ['b.sh', 'old mode 100644\nnew mode 100755'],
    ['a.js', undefined],
  ]);
  for (const odd of [`${diff}+hidden\n`, `stray\n${diff}`, 'no diff']) expect(readDiff(odd)).toBeUndefined();
});

test('code that is too long, too deep or too slow to colour is shown plain', () => {
  const coloured = (line) => highlight([{ path: 'a.jsx', lines: [line] }])[0][0];
  for (const line of ['let a;'.repeat(40_000), `${'`${'.repeat(30_000)}`, `<a ${'b={{'.repeat(45_000)}`]) {
    expect(
      coloured(line)
        .map(({ text }) => text)
        .join(''),
    ).toBe(line);
  }
  expect(coloured('let a;'.repeat(40_000))).toHaveLength(1);
  expect(coloured('return 1')).toMatchObject([{ colour: 'keyword' }, { text: ' ' }, { colour: 'value' }]);
});
