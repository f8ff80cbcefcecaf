import { describe } from 'vitest';
import { syntax } from '../../src/engine/gates/syntax/index.ts';
import { savedOnWindows, table } from '../support/content.js';
import { findingsOfEach } from '../support/static-gates.js';

const FAULT = 'syntax_error:fault';
const nested = (open, close, depth) => open.repeat(depth) + close.repeat(depth);
const fenced = (language, text) => `\`\`\`${language}\n${text}\`\`\`\n`;
const bomb = ['a0: &a0 [x, x, x, x, x, x, x, x, x, x]']
  .concat([1, 2, 3, 4, 5, 6, 7, 8].map((n) => `a${n}: &a${n} [${Array(10).fill(`*a${n - 1}`)}]`))
  .join('\n');
const helm = 'kind: Service\n{{- if .Values.on }}\nname: {{ include "name" . }}-web\n{{- end }}\n';
const commented = '{\n  // strict\n  "a": [1,],\n}\n';
const diff = '--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n';
const page = '<!doctype html><html><body><p>One<p>Two</body></html>\n';

const rows = [
  ['sound JSON from Windows', 'a.json', savedOnWindows('{\n\t"ключ": 1\n}\n')],
  ['a missing comma', 'b.json', '{\n  "a": "{{x}}"\n  "b": 2\n}', { gives: FAULT, line: 3 }],
  ['a trailing comma', 'c.json', '{ "a": 1, }', { gives: FAULT, says: /unexpected '}'/ }],
  ['half of the JSON', 'd.json', '{ "a": [1', { gives: 'cut_off:fault' }],
  ['comments in tsconfig', 'tsconfig.build.json', commented],
  ['comments for an editor', '.vscode/settings.json', commented],
  ['comments in .jsonc', 'e.jsonc', commented],
  ['comments, as on the base', 'f.json', commented, { before: '// old\n{}' }],
  ['a mistake among comments', 'g.json', '// new\n{ "a" 1 }', { before: '// old\n{}', gives: FAULT, line: 2 }],
  ['a first comment', 'h.json', commented, { before: '{}', gives: FAULT }],
  ['comments in a new file of an unknown tool', 'i.json', commented, { gives: 'syntax_error:doubt' }],
  ['JSON5', 'j.json5', "{ a: 'b', c: 0x1, }"],
  ['JSON Lines', 'k.jsonl', savedOnWindows('{"a":1}\n\n[2]\n')],
  ['a broken JSON line', 'l.jsonl', '{"a":1}\n{a}\n', { gives: FAULT, line: 2 }],
  ['JSON at the limit of nesting', 'm.json', nested('[', ']', 64)],
  ['JSON beyond it', 'n.json', nested('[', ']', 10_000), { gives: FAULT, says: /limit of 64/ }],
  ['a broken fixture', 'test/fixtures/o.json', '{ nope }', { gives: 'syntax_error:note' }],
  ['a file that never parsed', 'p.json', '{ still not }', { before: '{ not }', gives: 'syntax_error:note' }],
  ['fenced JSON', 'q.json', fenced('json', '{}\n'), { gives: 'markdown_fence:fault' }],
  [
    'several documents and custom tags',
    'a.yaml',
    savedOnWindows('a: !Ref b\n---\nc: !!python/name:x.y\nd: !GetAtt [e, f]\n'),
  ],
  ['lines that end in a carriage return', 'cr.yml', 'a:\r  b: 1\rc: 2\r'],
  ['merged anchors', 'b.yml', 'a: &a { x: 1 }\nb:\n  <<: *a\n  <<: *a\n'],
  ['wrong indentation', 'c.yml', 'a: 1\n  b: 2\nc: "${{ x }}"\n', { gives: FAULT }],
  ['a repeated key', 'd.yml', 'a: 1\na: 2\n', { gives: FAULT, line: 2 }],
  ['an alias without its anchor', 'e.yml', 'a: *b\n', { gives: FAULT }],
  ['an alias bomb', 'f.yml', bomb, { gives: FAULT, says: /alias bomb/ }],
  ['deep YAML', 'g.yml', nested('[', ']', 5000), { gives: FAULT, says: /limit of 64/ }],
  ['a new Helm template', 'chart/templates/a.yaml', helm, { gives: 'syntax_error:note' }],
  ['a manifest that becomes one', 'chart/templates/b.yaml', helm, { before: 'a: 1\n', gives: 'syntax_error:note' }],
  ['fenced YAML', 'h.yml', `Here it is:\n${fenced('yaml', 'a: 1\n')}`, { gives: 'markdown_fence:fault' }],
  ['a fence inside a YAML value', 'i.yml', 'help: |\n  ```\n  run\n  ```\n'],
  ['modern CSS', 'a.css', savedOnWindows('@layer a { .b { & > c { --d: { e }; } } }\n@tailwind base;\n')],
  ['an open block', 'b.css', 'a { color: red;\n', { gives: 'cut_off:fault' }],
  ['HTML with optional end tags', 'a.html', savedOnWindows(page)],
  ['a Jinja page', 'b.html', '<a {% if x == "y" %}class="on"{% endif %} title="{{ _("it\'s") }}">x</a>'],
  ['an open quote', 'c.html', '<p>\n<a href="x>y</a>', { gives: 'cut_off:fault' }],
  ['half a page', 'd.html', page.slice(0, 34), { before: page, gives: 'cut_off:fault' }],
  ['fenced HTML', 'e.html', fenced('html', page), { gives: 'markdown_fence:fault' }],
  ['a fenced page', 'a.md', fenced('markdown', `# A\n${fenced('sh', 'ls\n')}`), { gives: 'markdown_fence:fault' }],
  ['a page in a bare fence', 'b.md', fenced('', '# A\n'), { before: '# B\n', gives: 'markdown_fence:fault' }],
  ['a diff for a page', 'c.md', diff, { gives: 'diff:fault' }],
  ['a page that starts and ends with code', 'd.md', `${fenced('', ' logo\n')}# A\n${fenced('diff', diff)}`],
  ['front matter', 'e.md', '---\ntitle: A\n---\n\n```md\n# B\n```\n'],
  ['an open gettext string', 'a.po', 'msgid "a"\nmsgstr "b\n', { gives: FAULT, line: 2 }],
].map(([name, path, after, more]) => ({ name, path, after, ...more }));

describe('syntax of content', () => {
  table(rows, async () => [...(await findingsOfEach(syntax, rows, { 'README.txt': '' })).values()]);
});
