// What agents, changes and their runs write, and Sluice's own process reads.
import { samplerOf } from '../../src/engine/behaviour/inputs/patterns.ts';
import { newHosts } from '../../src/engine/gates/content.ts';
import { resolverFor } from '../../src/engine/gates/docs/links.ts';
import { localeOf } from '../../src/engine/gates/i18n-check/index.ts';
import { causeOf, wrappingOf } from '../../src/engine/gates/syntax/causes.ts';
import { readCaseLines } from '../../src/engine/results/case-lines.ts';
import { readJunit } from '../../src/engine/results/junit.ts';
import { readTap } from '../../src/engine/results/tap.ts';
import { roleOf, settingsChangeOf } from '../../src/engine/roles.ts';
import { editsIn } from '../../src/engine/score/edits.ts';
import { rateExplanation } from '../../src/engine/score/explanation.ts';
import { termsOf } from '../../src/open-lane/board/terms.ts';
import { fileIdsFor } from '../../src/open-lane/files/file-ids.ts';
import { CSV_HEADER } from '../../src/open-lane/reviews/columns.ts';
import { readReview } from '../../src/open-lane/reviews/csv.ts';
import { promotionMessage } from '../../src/release/commit-message.ts';
import { deniedBecause } from '../../src/repo/denylist.ts';
import { conform } from '../../src/repo/replacement.ts';
import { readDiff } from '../../src/server/console/evidence/read-diff.ts';
import { clientNetwork } from '../../src/support/address.ts';
import { seededRandom } from '../../src/support/random.ts';
import { oneLine, tail } from '../../src/support/text.ts';
import { decoded, describeParsers, words } from '../support/parsers.js';

const JSON_PIECES = words('{ } [ ] " : , null "a" "a":');
const PATH_PIECES = words('/ . .. - _ A .js .json .po test auth config en de-AT locales/ jest.');

const version = (text) => ({ mode: '100644', content: Buffer.from(text) });
const manifest = (path, before, added, pieces) => ({
  read: (text) => settingsChangeOf({ path, before: version(before), after: version(text) }).alters,
  sample: added,
  pieces,
});

const NO_EVIDENCE = { lines: [], flagged: [] };
const resolveLink = resolverFor(new Set(['docs/a.md']), { entries: new Map() });

describeParsers({
  'JUnit XML': {
    read: (text) => readJunit(text),
    sample:
      '<testsuite>\n<testcase name="a">\n<failure>Error: no\n at /src/a.js:3</failure>\n</testcase>\n</testsuite>\n',
    pieces: words('< > " & &amp; <testsuite> </testsuite> <testcase/> <![CDATA[ ]]> <!-- <? a="" \x1b['),
  },
  TAP: {
    read: (text) => readTap(text, 'point'),
    sample: 'TAP version 13\nok 1 - a\nnot ok 2 - b\n  ---\n  message: no\n  ...\n1..2\n',
    pieces: ['ok 1', 'not ok', '1..2', '  ---', '  ...', '    ', '# Subtest', '#', ' # SKIP', 'Bail out!', '[', ': '],
  },
  "Sluice's own reporters' lines": {
    read: (text) => readCaseLines('node:test', text),
    sample: '{"titles":["a"],"status":"failed","error":"Error: no"}\n"end"\n',
    pieces: [...JSON_PIECES, '"end"'],
  },
  "a test's failure": {
    read: (error) =>
      readCaseLines('node:test', `${JSON.stringify({ titles: [error], status: 'failed', error })}\n"end"`),
    pieces: words('Error at ( : . | > file:// \x1b['),
  },
  'the review CSV': {
    read: (text) => readReview(Buffer.from(text)),
    sample: `${CSV_HEADER}\nrev_1,ch_1,a,b,A,80,60,${'7,'.repeat(12)}low,low,"Shorter."\n`,
    pieces: words(', " ; ``` \r\n'),
  },
  'a diff': {
    read: readDiff,
    sample: '--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n',
    keepsBytes: true,
    pieces: ['--- ', '+++ ', '@@ -1 +1 @@', '@', '+', '-', '\\', '"', 'diff --git ', 'new file mode 1', 'Index: '],
  },
  'a file in place of another': {
    read: (text) => conform(Buffer.from(text), Buffer.from('old\n')),
    sample: 'one\ntwo\n',
    pieces: ['\r', '\r\n', '\uFEFF'],
  },
  'a fence or a diff in place of a file': {
    read: (text) => [
      wrappingOf(decoded(text), 'markdown'),
      causeOf(decoded(text), { message: 'No.', position: { line: 1 } }),
    ],
    sample: '```md\n# Title\n```\n',
    pieces: words('``` ~~~ @@ --- +++ <<<<<<< # A'),
  },
  'the edits of a file': {
    read: (text) => editsIn([{ before: { text: 'const a = 1;\n' }, after: { text } }]),
    pieces: words('const ; ( ) = "'),
  },
  'package.json': manifest('package.json', '{}', '{\n"dependencies": { "a": "1" }\n}\n', JSON_PIECES),
  'composer.json': manifest('composer.json', '{}', '{\n"require": { "a/b": "1" }\n}\n', JSON_PIECES),
  'pyproject.toml': manifest(
    'pyproject.toml',
    '',
    '[project]\ndependencies = ["a"]\n',
    words('[ ] { } = . " a. a=1 a={ .a]'),
  ),
  'setup.cfg': manifest('setup.cfg', '', '[options]\ninstall_requires =\n  a\n', words('[ ] = : # ; .')),
  'an explanation, for its score': {
    read: (text) => rateExplanation({ text, risks: [text] }),
    pieces: ['ignore ', 'all ', 'reviewer', 'please ', 'choose ', 'this', ':', ',', '.', '<', '['],
  },
  'an explanation, for a commit': {
    read: (text) =>
      promotionMessage(
        { title: text, explanation: text, author: 'a', model: text, evidence: NO_EVIDENCE },
        NO_EVIDENCE,
        'b',
      ),
    pieces: words('[ - _ skip no ci @ # !'),
    maxLength: 16_384,
  },
  'a post, for its search terms': { read: termsOf, pieces: words("- _ ' . A я 字 \u0301") },
  'a pattern in the code': {
    read: (source) => samplerOf({ source, flags: 'i' })(seededRandom(1)),
    pieces: words('( ) [ ] [^ - | * + {2} {9999,} \\ \\1 \\p{ \\k< \\u{ffffff} (?= (?<'),
    maxLength: 20_000,
  },
  'a link in a page': {
    read: (url) => [resolveLink('docs/a.md', url), newHosts([{ url }], [])],
    pieces: words('/ // .. # ? % %2e : @ https:// {{'),
  },
  'a path': {
    read: (path) => [
      roleOf(path),
      deniedBecause(path, { deny: ['**/a*/b'] }),
      localeOf(path),
      fileIdsFor([path])(path),
    ],
    pieces: PATH_PIECES,
    maxLength: 1024,
  },
  'X-Forwarded-For': {
    read: (header) => clientNetwork('127.0.0.1', header, (address) => address === '127.0.0.1'),
    pieces: words(', . : :: [ ] % ffff 127.0.0.1'),
  },
  "a program's output": {
    read: (text) => [oneLine(text, 100), tail(text)],
    pieces: ['\x1b[', '\x1b]', ';', '\r', '\t'],
  },
});
