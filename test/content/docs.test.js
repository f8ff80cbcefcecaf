import { describe, expect, test } from 'vitest';
import { docs } from '../../src/engine/gates/docs/index.ts';
import { rulesIn, savedOnWindows, table } from '../support/content.js';
import { findingsOf, findingsOfEach } from '../support/static-gates.js';

const others = {
  'README.md': '# Project\n\nSee [the forge](https://forge.example/a), and [how](docs/kept.md#set-up).\n',
  'docs/errors.md': savedOnWindows(
    '# Errors\n\n## `E_1`: Bad & worse\n\n## Again\n\n## Again\n\n## Ошибки 日本\n\n<a id="Old"></a>\n',
  ),
  'docs/two words.png': 'x',
  'docs/strict/.markdownlint.jsonc': '// ours\n{ "MD001": false }',
};
const start = '# Page\n\nWords.\n';
const [LINK, ANCHOR, ACTIVE, LINT] = ['broken_link', 'broken_anchor', 'active_html', 'lint'].map(
  (rule) => `${rule}:fault`,
);

const rows = [
  [
    'links that lead somewhere',
    '[a](errors.md) [b](../README.md#project) [c](/docs/) [d](#page) [e](../../../issues) [f](#top)',
  ],
  [
    "GitHub's slugs",
    '[a](errors.md#e_1-bad--worse) [b](errors.md#again-1) [c](errors.md#ошибки-日本) [d](errors.md#Old)',
  ],
  [
    'percent-encoding',
    '![a](two%20words.png) ![b](<two words.png>) [c](errors.md?plain=1#%D0%BE%D1%88%D0%B8%D0%B1%D0%BA%D0%B8-日本)',
  ],
  ["a link from the forge's root", '[a](/owner/project/blob/main/a.js)'],
  ['a title in front matter and a heading', '', { after: `---\ntitle: Page\n---\n\n${start}` }],
  ['a missing page', 'One\ntwo [a](Errors.md)', { gives: LINK, line: 6 }],
  ['a missing image in HTML', '<img src="gone.png" alt="x">', { gives: LINK }],
  ['a reference link', '[a][b]\n\n[b]: gone.md', { gives: LINK }],
  ['a third duplicate heading', '[a](errors.md#again-2)', { gives: ANCHOR }],
  ['code and footnotes', '`[a](gone.md)` <!-- <script> -->[^1]\n\n```html\n<script>x</script>\n```\n\n[^1]: Word'],
  ['a broken link that only moves', 'New.\n\n[b](gone.md)', { before: `${start}\n[a](gone.md)\n` }],
  ['one more of it', '[a](gone.md) [b](gone.md)', { before: `${start}\n[a](gone.md)\n`, gives: LINK }],
  ['a script', '<script>alert(1)</script>', { gives: ACTIVE }],
  ['a handler', 'A <b\nonmouseover=alert(1)>word</b>', { gives: ACTIVE }],
  [
    'a link that runs script',
    '[a](JaVa&#x73;cript:alert(1)) <a href="java\tscript:x">b</a>',
    { gives: [ACTIVE, ACTIVE] },
  ],
  ['a script behind a text element', 'A <title> and <iframe src="errors.md"></iframe>', { gives: ACTIVE }],
  ['harmless HTML', '<details><summary>More</summary><kbd>K</kbd><br></details>'],
  [
    'a new host',
    'See https://new.example/a and <a href="//other.example">b</a>.',
    { gives: Array(2).fill('new_host:doubt') },
  ],
  ['a host that other pages link to', '[a](https://forge.example/b)'],
  ['a skipped level', '#### Deep', { gives: LINT, says: /MD001/ }],
  ['new words in a heading that skips one', '#### Deeper', { before: `${start}\n#### Deep\n` }],
  ['a comment that turns the linter off', '<!-- markdownlint-disable -->\n\n![](<two words.png>)', { gives: LINT }],
  ['a fence that is never closed', '```sh\nls', { gives: 'open_fence:fault' }],
  ['long lines and taste', `${'word '.repeat(50)}\n* a\n+ b`],
  [
    "the base's settings",
    `#### Deep\n\n${'word '.repeat(50)}end\n\n\`\`\`\nls\n\`\`\``,
    { path: 'docs/strict/a.md', gives: LINT, says: /MD040/ },
  ],
].map(([name, text, more], index) => ({
  name,
  path: `docs/page${index}.md`,
  before: start,
  after: `${start}\n${text}\n`,
  ...more,
}));

describe('docs', () => {
  const windows = rows.map((row) => ({
    ...row,
    name: `${row.name}, from Windows`,
    path: row.path.replace('.md', 'w.md'),
    after: savedOnWindows(row.after),
  }));
  table([...rows, ...windows], async (all) => [...(await findingsOfEach(docs, all, others)).values()]);

  test('names the page that needs a removed anchor, and flags code that comes along', async () => {
    const base = { ...others, 'docs/kept.md': '# Kept\n\n## Set-up\n\n## Unused\n' };
    const findings = await findingsOf(docs, base, {
      'docs/kept.md': '# Kept\n\n## Installing\n',
      'src/a.js': 'run();',
    });
    expect(rulesIn(findings)).toEqual(['anchor_removed:fault', 'not_examined:doubt']);
    expect(findings[0]).toMatchObject({
      file: 'docs/kept.md',
      message: expect.stringMatching(/#set-up .* README.md:3/),
    });
  });
});

test('a page that loses most of its text needs a person', async () => {
  const base = { 'page.md': `${start}\n${'More words.\n'.repeat(20)}` };
  expect((await findingsOf(docs, base, { 'page.md': start })).map(({ rule }) => rule)).toEqual(['content_removed']);
});
