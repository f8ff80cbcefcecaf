import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { syntax } from '../../src/engine/gates/syntax/index.ts';
import { changeBetween } from '../../src/repo/change-between.ts';
import { maskedDiff } from '../../src/repo/masked-diff.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { MODE } from '../../src/repo/tree.ts';
import { sluice } from '../support/cli.js';
import { commit, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { findingsOf } from '../support/static-gates.js';
import { TEXT, TEXT_PROJECT, TIDY_TEXT } from '../support/text-project.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const LATIN = latin1('one\n# café\ntwo\n');

test('a candidate that returns a Latin-1 byte in a comment as U+FFFD is rejected', async () => {
  const cwd = makeRepo({ ...TEXT_PROJECT, 'src/text.js': latin1(`// café\n${TEXT}`) });
  const candidate = join(writeFiles(newFolder(), { 'new.js': `// caf\uFFFD\n${TIDY_TEXT}` }), 'new.js');
  const { code, json } = await sluice(['check', '--file', 'src/text.js', '--candidate', candidate, '--json'], { cwd });
  expect([code, json.reject_code]).toEqual([1, 'syntax']);
  expect(json.gates.at(-1).findings).toMatchObject([{ rule: 'replaced_bytes', file: 'src/text.js', line: 1 }]);
});

test('in a file of any kind, replaced bytes are a fault and converted ones a doubt', async () => {
  const cases = {
    replaced: [LATIN, 'one\n# caf\uFFFD\ntwo\n', 'replaced_bytes fault 2'],
    'replaced in an edited line': [LATIN, 'one\n# le caf\uFFFD\n', 'replaced_bytes fault 2'],
    'replaced in UTF-8': ['# café\n', '# caf\uFFFD\uFFFD\n', 'replaced_bytes fault 1'],
    'replaced in a picture': [latin1('\x89PNG\0\xff'), '\uFFFDPNG\0\uFFFD', 'replaced_bytes fault 1'],
    converted: [LATIN, 'one\r\n# café\r\n', 'converted_bytes doubt 2'],
    dropped: [LATIN, '# caf\n', 'converted_bytes doubt 1'],
    'a question mark': [LATIN, '  # caf?\n', 'converted_bytes doubt 1'],
    'an escape': [LATIN, '# caf\\xE9\n', 'converted_bytes doubt 1'],
    kept: [LATIN, latin1('  # café\r\nthree\n')],
    'edited in its own encoding': [LATIN, latin1('# cafè\n')],
    removed: [LATIN, 'one\ntwo\n'],
    'meant in a new line': ['# café\n', '# café\nbad = "\uFFFD"\n'],
    'there before': ['a = "\uFFFD"\n', 'a  = "\uFFFD"\n'],
    'by chance in a picture': [latin1('\x89PNG\0\xff'), latin1('\x89PNG\0\xef\xbf\xbd\xfe')],
  };
  const side = (at) => Object.fromEntries(Object.entries(cases).map(([name, sides]) => [name, sides[at]]));
  const findings = await findingsOf(
    syntax,
    { ...side(0), from: latin1('# naïve\n') },
    { ...side(1), from: null, to: '# na\uFFFDve\n' },
  );
  const found = Object.fromEntries(findings.map(({ file, rule, weight, line }) => [file, `${rule} ${weight} ${line}`]));
  expect(found).toEqual({ ...side(2), to: 'replaced_bytes fault 1' });
});

const diffOf = (before, after, mask = String) =>
  maskedDiff(
    {
      files: [{ path: 'a', before: { mode: MODE.file, content: before }, after: { mode: MODE.file, content: after } }],
    },
    mask,
  );

test('a diff shows every change of bytes', () => {
  expect(diffOf(LATIN, Buffer.from(LATIN.toString()))).toContain('-# caf\\xE9\n+# caf\uFFFD\n');
  const bytes = fc.array(fc.constantFrom(0x0a, 0x61, 0x80, 0xa9, 0xbd, 0xbf, 0xc3, 0xe9, 0xed, 0xef, 0xf0), {
    maxLength: 5,
  });
  const property = fc.property(bytes, bytes, (a, b) => {
    const [before, after] = [Buffer.from(a), Buffer.from(b)];
    expect(diffOf(before, after).includes('@@')).toBe(!before.equals(after));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a diff still masks a secret that has such a byte', () => {
  const mask = (text) => text.replace('p\uFFFDssword', '[secret]');
  expect(diffOf(LATIN, latin1('é\nkey: pässword\n'), mask)).toContain('+\\xE9\n+key: [secret]\n');
});

test('a commit with a name that is not UTF-8 is refused, and does not land under another', async () => {
  const folder = makeRepo({ a: '1' });
  writeFileSync(latin1(`${folder}/café`), '1');
  const tip = commit(folder);
  await expect(changeBetween(await openRepository(folder), 'HEAD^', tip)).rejects.toThrow(/not UTF-8/);
});
