import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultRepoConfig, parseRepoConfig } from '../../src/config/parse-repo-config.ts';
import { SluiceError } from '../../src/support/errors.ts';
import { savedOnWindows } from '../support/content.js';

const parse = (text) => parseRepoConfig(Buffer.from(text), 'sluice.yaml');

function refusalOf(text) {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof SluiceError)) throw error;
    return `${error.message} ${error.mend}`;
  }
}

const CLEAN = 'test: node --test\nci: false\nfiles:\n  - path: src/slug.js\n    tasks: [refactor]\ndeny: [src/pay]\n';

test('a clean file', () => {
  expect(parse(CLEAN)).toEqual({
    ...defaultRepoConfig(),
    test: 'node --test',
    ci: false,
    files: [{ path: 'src/slug.js', tasks: ['refactor'] }],
    deny: ['src/pay'],
  });
});

test.each([
  ['a byte-order mark and CRLF', savedOnWindows(CLEAN)],
  ['no-break spaces', CLEAN.replaceAll(' ', '\u00a0')],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['a document marker', `---\n${CLEAN}`],
  ['keys without values', `${CLEAN}base:\nbuild:\nwaive:\npublic:\n`],
  ['no task types', CLEAN.replace('[refactor]', '')],
  ['lists without brackets', CLEAN.replace(/[[\]]/g, '')],
  ['./', CLEAN.replaceAll('src', './src')],
  ['a leading and a final slash', CLEAN.replace('src/pay', '/src/pay/')],
  ['backslashes', CLEAN.replaceAll('src/', '.\\src\\')],
  ['anchors', CLEAN.replace('tasks: [refactor]', '<<: &shared { tasks: [refactor] }')],
])('%s gives the same result', (_name, text) => {
  expect(parse(text)).toEqual(parse(CLEAN));
});

test.each(['', '\uFEFF', '# nothing yet\n', '---\n'])('%j gives the defaults', (text) => {
  expect(parse(text)).toEqual(defaultRepoConfig());
});

const BOMB = [...'abcdefgh'].map((name, at) => `${name}: &a${at + 1} [${Array(9).fill(at ? `*a${at}` : 'x')}]`);

test.each([
  ['base: main\ntset: x', /line 2: unknown key "tset". Did you mean "test"\?/],
  ['\uFEFFbase: main\r\n\r\ndenylist: []\r\n', /line 3: unknown key "denylist". Did you mean "deny"\?/],
  ['files:\n  - path: a\n  - pth: b', /line 3: unknown key "pth". Did you mean "path"\?/],
  ['files:\n  - path: a\ntasks: [refactor]', /line 3: unknown key "tasks". It belongs in an entry of "files"/],
  ['__proto__: {public: true}', /line 1: unknown key "__proto__"/],
  [
    'files:\n  - path: a\n    tasks:\n      - refactor\n      - refactr',
    /line 5: "refactr" is no task type.*Use refactor/,
  ],
  ['files:\n  - path: a\n    tasks: feature', /line 3: "feature" is no task type/],
  ['files:\n  - path: a\n    tasks: []', /line 3: "tasks" is empty/],
  ['files:\n  - goal: x', /line 2: "path" is missing/],
  ['files:\n  - src/a.js', /line 2: an entry of "files" must be a mapping.*- path: /],
  ['files:\n  - path: ../a.js', /line 2: .*from the root/],
  ['\ntest: true', /line 2: "test" must be text, and is the boolean true. Put it in quotes/],
  ['ci: true', /line 1: "ci" must be a command or false/],
  ['ci: ""', /line 1: "ci" is empty/],
  ['mutants: "20"', /line 1: "mutants" must be a number, and is "20". Remove the quotes/],
  ["public: 'true'", /line 1: "public" must be true or false, and is "true". Remove the quotes/],
  ['public: yes', /line 1: "public" must be true or false, and is "yes"/],
  ['waive: [123456789012]', /line 1: .*Put it in quotes/],
  [
    'prepare_env: [NPM_TOKEN=hush]',
    /line 1: an entry of "prepare_env" is not valid. Give the name of a variable alone.$/,
  ],
  ['test: a\nci: b\ntest: c', /line 3: the key "test" appears twice/],
  ['files:\n\t- path: a', /line 2: it is indented with a tab. Indent with spaces/],
  ['```yaml\ntest: a\n```', /line 1: this is a Markdown fence/],
  ['- a\n- b', /line 1: the file must be a mapping/],
  ['test: a\n---\nci: b', /line 2: a second document/],
  ['deny:\n  - *.sql', /line 2: .*starts with \*.*quotes/],
  ['deny:\n  - **/*.sql', /line 2: .*starts with \*.*quotes/],
  ['deny:\n  - !src/auth', /line 2: .*starts with !/],
  ['deny: ["!src/auth"]', /line 1: .*cannot be negated/],
  ['test: echo a: b', /line 1: this is not valid YAML/],
  [Buffer.from('\uFEFFtest: x', 'utf16le'), /not UTF-8 text. Save it as UTF-8/],
  [`deny: ${'['.repeat(64)}${']'.repeat(64)}`, /deeper than the limit of 64/],
  [`deny: ${'['.repeat(20_000)}`, /deeper than the limit of 64/],
  [`deny:\n${'- '.repeat(20_000)}x`, /deeper than the limit of 64/],
  [BOMB.join('\n'), /aliases that cannot be expanded/],
  ['files: &a [*a]', /line 1: an entry of "files" must be a mapping/],
  ['#'.repeat(256 * 1024 + 1), /over the limit of 256 KB/],
])('mistake %# names its cause', (text, expected) => {
  expect(refusalOf(text)).toMatch(expected);
});

test('any text gives settings or a refusal of one line', () => {
  const piece = fc.constantFrom(
    ...'files: |deny: |test: |path: |tasks: |- |\n|  |\t|[|]|{|}|*a|&a |"|!|? |<<: |x|1|~|\u001b'.split('|'),
  );
  const property = fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
    const result = refusalOf(pieces.join(''));
    if (typeof result === 'string') expect(result).toMatch(/^sluice\.yaml\P{Cc}+$/u);
    else expect(result.files).toBeInstanceOf(Array);
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
