import { beforeAll, expect, test } from 'vitest';
import { dangerous } from '../../src/engine/gates/dangerous/index.ts';
import { findingsOf, findingsOfEach } from '../support/static-gates.js';

const BASE = {
  'package.json': JSON.stringify({
    name: 'mine',
    imports: { '#disk': './src/disk.js', '#lib/*': { default: './src/*.js' } },
    dependencies: { lodash: '1', execa: '1', axios: '1', 'fs-extra': '1' },
    devDependencies: { vitest: '1' },
  }),
  'tsconfig.json': '{ // aliases\n "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["src/*"], } } }',
  'packages/other/package.json': '{ "name": "@mine/other" }',
  'src/pure.js': "import './cycle.js'; export const pure = 1;",
  'src/cycle.js': "import './pure.js';",
  'src/disk.js': "import { readFileSync } from 'node:fs'; export const read = (path) => readFileSync(path);",
  'src/barrel/index.ts': "export * from '../disk.js';",
  'src/notes.txt': 'text',
  'test/old.test.js':
    "import fs from 'node:fs'; import { expect } from 'vitest'; expect.extend({}); fs.readFileSync('a');",
};

const ADDED = {
  code: [
    "eval('1')",
    "(0, eval)('1')",
    "globalThis['ev' + 'al']('1')",
    "const a = 'al'; const { [`ev${a}`]: run } = self; run('1')",
    "window[['e', 'val'].join('')]('1')",
    "(function () { this.eval('1'); })()",
    "new Function('return 1')",
    "(() => {}).constructor('1')()",
    'const F = Object.getPrototypeOf(async () => {}).constructor; new F(a)',
    '[].constructor.constructor(a)',
    'const F = [].map.constructor; const f = F(a); f()',
    "setTimeout('a()', 1)",
    "import vm from 'vm'",
    "process.binding('fs')",
    "(function () { return this; })().eval('1')",
    'function f(a = eval(b)) { var eval; }',
  ],
  process: [
    "require('child_' + 'process')",
    "import { execa } from 'execa'",
    "process.getBuiltinModule('child_process')",
  ],
  network: ['fetch(a)', "await import('node:https')", "import axios from 'axios'", 'new WebSocket(a)'],
  file_read: [
    "import { readFileSync } from 'node:fs'",
    "module.require('fs')",
    "var require; require('fs')",
    "import { createRequire as c } from 'module'; const r = c(import.meta.url); r('fs')",
    "import { read } from './disk.js'",
    "import { read } from './barrel'",
    "import { read } from '@/disk'",
    "import { read } from '#disk'",
    "import './added.js'",
  ],
  environment: [
    'process.env.HOME',
    'const { env: { HOME } } = process',
    "import { env } from 'node:process'; f(env)",
    'import.meta.env.A',
  ],
  exit: [
    'process.exit(0)',
    'const p = globalThis.process; p.exit()',
    'let p; p = process; p.reallyExit()',
    'process.exitCode = 0',
    '{ const process = 1; } process.exit()',
  ],
  markup: ['(a) => { a.innerHTML = b; }', 'document.write(a)', '<p dangerouslySetInnerHTML={a} />'],
  global_change: [
    'globalThis.a = 1',
    'leak = 1',
    'const all = { a: Math }; all.a.max = b',
    'for (const each of [Array.prototype]) each.map = a',
    'Array.prototype.sort = a',
    'const { prototype } = String; delete prototype.trim',
    '[Math.random] = a',
    "Object.defineProperty(Object.prototype, 'a', b)",
    'Object.assign(JSON, { parse: a })',
    "Reflect.set(console, 'log', a)",
    '[].__proto__.map = a',
    "import assert from 'node:assert/strict'; assert.equal = a",
    'function patch(it) { it.now = a; } patch(Date)',
    "process.on('uncaughtException', a)",
  ],
  test_framework: ["import { test } from 'node:test'", 'afterEach(a)'],
  escape: [
    'f(process)',
    "arguments[1]('fs')",
    'export const all = globalThis',
    'const a = { process }',
    '(key) => globalThis[key]',
  ],
  computed_import: ['(a) => require(a)', '(a) => import(`./${a}.js`)', "require.call(null, 'fs')"],
  computed_call: ['(a, b) => a[b]()'],
  undeclared_import: [
    "import 'left-pad'",
    "import '../../outside.js'",
    "import 'data:text/javascript,1'",
    "require('./notes.txt')",
    "import 'lodash/../left-pad'",
  ],
  invisible: ['// \u202E a', 'const a\u200D = 1', 'const \u3164 = 1', "const a = 'ad\u200Bmin'"],
};

const HARMLESS = [
  '({ a, ...props }, [b, ...fetch], ...process) => { props.c = 1; fetch.at(0); f(process); }',
  "require(__dirname + '/pure.js'); require(path.join(__dirname, '..', 'src', 'pure'))",
  '// eval(process.env)\nconst a = \'require("fs")\'; /a/.exec(a)',
  'function f(process, fetch, require, eval) { process.exit(); fetch(); require(a); eval(); }',
  'f(); function f() { process(1); } function process() {}',
  'try {} catch (process) { process.exit(); } class A { fetch() {} eval = 1 } a.fetch({ process: 1 })',
  '(a) => a.constructor === Object || a.constructor.name || a instanceof Function',
  'class A { copy() { return new this.constructor(this.constructor.size); } }',
  'const has = Function.prototype.call.bind(Object.prototype.hasOwnProperty)',
  '(done) => { setTimeout(done, 1); done(); }',
  'const table = { a() {} }; (key) => table[key]()',
  "(all, up) => { for (let i = 0; i < 1; i++) all[i](); all[Symbol.iterator](); all[up ? 'pop' : 'shift'](); }",
  "typeof process !== 'undefined' && process.nextTick(a); typeof window; 'a' in globalThis",
  "const root = typeof self === 'object' ? self : globalThis; root.parseInt('1')",
  'function A() { var self = this; self.a = 1; } A.prototype.b = 1; module.exports = A; exports.c = 1; exports = 1',
  'if (require.main === module) require.resolve("a")',
  'const a = Object.assign({}, Math); a.b = 1; let max = Infinity; max = 1; const c = Object.create(null); c.d = 1',
  '(a, b) => { const c = a[b]; c.d = 1; a[b][b] = 1; }',
  "import path from 'path'; import assert from 'node:assert'; import { EOL } from 'node:os'; assert(path.sep + EOL)",
  "import 'lodash/fp'; import 'mine'; import '@mine/other'; import './pure.js'; import '#lib/pure'; import 'src/pure'",
  "\uFEFFconst a = '👨‍👩‍👧 ❤️ 1️⃣ می‌خواهم'; // می‌خواهم",
];

const READS = "const fs = require('fs'); fs.readFileSync(a);";
const added = (after, rule, more) => ({ before: '', after, want: rule ? [rule] : [], ...more });
const cases = [
  ...Object.entries(ADDED).flatMap(([rule, texts]) => texts.map((after) => added(after, rule))),
  ...HARMLESS.map((after) => added(after)),
  added('declare const process: any; (process as any)!.exit()', 'exit', { extension: 'ts' }),
  added("import type { A } from 'a'; import { type B } from 'fs'; let c: typeof process", undefined, {
    extension: 'ts',
  }),
  added("import { Disk } from './disk.js'; let c: Disk", undefined, { extension: 'ts' }),
  added("const { statSync } = require('node:fs'); statSync(a)", undefined, { before: READS }),
  added("import { read } from './disk.js'", undefined, { before: READS }),
  added("import { read } from './disk.js'", undefined, { before: "import { read } from './barrel'" }),
  added(`${READS} fs.promises.writeFile(a)`, 'file_write', { before: READS }),
  added('const { env } = process; env.A', undefined, { before: 'process.env.A' }),
  added('process.env.B', 'environment', { before: 'process.env.A' }),
  added("globalThis.a = 1; require('assert').equal = a", 'global_change', { before: 'globalThis.a = 1' }),
  added('(a, b) => a[b]()', undefined, { before: '(a, b) => { const c = a[b]; c(); }' }),
  added("import b from 'left-pad'", undefined, { before: "import a from 'left-pad'" }),
  added('fetch(a)', 'network', { before: undefined }),
  ...[
    [
      "import { test, vi, expect } from 'vitest'; import '../src/disk.js'; import 'fs'; expect.extend({}); vi.spyOn(Date, 'now')",
    ],
    ["import assert from 'assert'; import { mock } from 'node:test'; mock.method(assert, 'equal')", 'global_change'],
    ["import 'node:child_process'", 'process'],
  ].map(([after, rule], index) => added(after, rule, { before: undefined, path: `test/new${index}.test.js` })),
];

let findings;
beforeAll(async () => {
  findings = await findingsOfEach(dangerous, cases, BASE, { 'src/added.js': "import 'node:fs';" });
}, 60_000);

test.each(cases)('$want: $after', (each) => {
  expect([...new Set(findings.get(each).map(({ rule }) => rule))]).toEqual(each.want);
});

test('a finding has a place and a mend, and keeps its identity when lines move', async () => {
  const edits = { 'a.js': 'process.env.KEY', 'b.js': '\n\n  f(process.env.KEY)' };
  const [first, moved] = await findingsOf(dangerous, { 'a.js': '', 'b.js': '' }, edits);
  expect(moved).toMatchObject({
    line: 3,
    column: 5,
    weight: 'fault',
    identity: first.identity,
    mend: expect.any(String),
  });
});

test('a change cannot declare its own dependency', async () => {
  const edits = { 'package.json': '{ "dependencies": { "left-pad": "1" } }', 'a.js': "import 'left-pad'" };
  expect(await findingsOf(dangerous, { 'package.json': '{}' }, edits)).toContainEqual(
    expect.objectContaining({ rule: 'undeclared_import' }),
  );
});
