import { beforeAll, expect, test } from 'vitest';
import { apiCompat } from '../../src/engine/gates/api-compat/index.ts';
import { compareSignatures } from '../../src/engine/gates/api-compat/signatures.ts';
import { findingsOfEach } from '../support/static-gates.js';

const BASE = {
  'src/other.js': 'export function f(a) { return a; } export const g = 1;',
  'src/other.cjs': 'exports.f = (a) => a;',
  'src/strict.js': 'export function f(a, b) { return a + b; }',
};
const F = 'export function f(a) { return a; }';
const OPTIONAL = 'export function f(a, b = 1) { return a + b; }';
const umd = (members) => `(function (root, factory) {
  if (typeof module === 'object') module.exports = factory(); else root.lib = factory();
})(this, function () { return { ${members} }; });`;

const javascript = [
  [F, `${F} export const more = 1;`],
  [F, 'const f = (renamed) => renamed; export { f };'],
  [F, OPTIONAL],
  [F, 'export function f(a, options) { options = options || {}; return a; }'],
  [F, "export function f(a, mode) { return mode === 'twice' ? a + a : a; }"],
  [F, 'export function f(a, n) { for (n = 0; n < 3; n++) a += n; return a; }'],
  [F, 'export function f(a, b) { b = b + 1; return a + b; }', 'parameter_required f'],
  [F, 'export function f(...all) { return all[0]; }'],
  [F, "export { f } from './other.js';"],
  [F, "export * from './other.js';"],
  [F, "import { f } from './other.js'; export { f };"],
  [F, "export * from 'a-package';"],
  [F, 'export const f = memoise((a) => a);'],
  ['export function f(a, unused) { return a; }', F],
  ['export function f(a) { return load(a).then(b); }', 'export async function f(a) { return b(await load(a)); }'],
  ['export default function f(a) {}', 'const g = (a) => {}; export { g as default };'],
  ["export * from './other.js';", "export { f, g } from './other.js';"],
  ['exports.f = function (a) {}; exports.g = 1;', 'function f(a) {} module.exports = { f, g: 1 };'],
  [
    'module.exports = f; module.exports.g = 1; function f() {}',
    'const f = () => {}; module.exports = Object.assign(f, { g: 1 });',
  ],
  ['exports = module.exports = () => {}; exports.g = 1;', 'function f() {} f.g = 1; module.exports = f;'],
  ['exports.f = (a) => a;', "module.exports = { ...require('./other.cjs') };"],
  ['exports.f = 1;', "for (const name of ['f']) exports[name] = 1;"],
  ['exports.f = 1;', "Object.defineProperty(exports, 'f', { value: 1 });"],
  [
    'function A() { this.x = 1; } A.prototype.b = function () {}; module.exports = A;',
    'module.exports = class { b() {} };',
  ],
  [
    'export class A { #a() {} _b() {} get c() {} d() {} }',
    'class B { d() {} } export class A extends B { constructor() { super(); this.c = 1; } }',
  ],
  ['export class A extends Error { toString() {} }', 'export class A extends Error {}'],
  [F, `// previous content is cached\n${F}`],
  ['console.log(1);', null],
  [`${F} export const g = 1;`, F, 'removed g'],
  ['export default 1;', 'export const a = 1;', 'removed default'],
  ['export const { a, b } = c;', 'export const { a } = c;', 'removed b'],
  ["export * from './other.js';", "export { f } from './other.js';", 'removed g'],
  ['export const h = 1;', "export * from './other.js';", 'removed h'],
  [`export * from './other.js'; export const h = 1;`, "export * from './other.js';", 'removed h'],
  ["export * from 'a-package';", 'export const a = 1;', 'removed no longer passes on what a-package exports'],
  [F, "export { f } from './strict.js';", 'parameter_required f'],
  [F, 'export function f(a, b) { return a + b; }', 'parameter_required f'],
  [OPTIONAL, 'export function f(a, b) { return a + b; }', 'parameter_required f'],
  [OPTIONAL, F, 'parameter_removed f'],
  [F, 'export const f = 1;', 'kind_changed f'],
  [F, 'export class f {}', 'kind_changed f'],
  [F, 'export async function f(a) { return a; }', 'result_changed f'],
  ['export async function f(a) { return a.trim(); }', 'export function f(a) { return a.trim(); }', 'result_changed f'],
  [F, 'export function* f(a) { yield a; }', 'result_changed f'],
  [
    'export class A { b() {} static c() {} get d() {} }',
    'export class A {}',
    'removed A.c',
    'removed A#b',
    'removed A#d',
  ],
  ['export class A {}', 'export class A { constructor(b) {} }', 'parameter_required A'],
  ['export default { a() {}, b: 1 };', 'export default { b: 1 };', 'removed default.a'],
  ['module.exports = f; module.exports.g = 1; function f() {}', 'module.exports = f; function f() {}', 'removed g'],
  ['exports.f = 1;', 'exports.f = 1; module.exports = {};', 'removed f'],
  ['function A() {} A.prototype.b = () => {}; exports.A = A;', 'function A() {} exports.A = A;', 'removed A#b'],
  [
    'module.exports = () => {};',
    'export default () => {};',
    expect.stringMatching(/^kind_changed can no longer be called/),
  ],
  ['export const { a, ...b } = c;', 'export const { a } = c;', 'removed b'],
  [umd('a, b'), umd('a'), 'removed b'],
  [F, 'export function f(a) {\n  // ... existing code ...\n}', 'elided_body undefined'],
];

const typescript = [
  ["export function f(a: 'x' | 'y') {}", 'export function f(a: string | number) {}'],
  ['export function f(a: string) {}', 'export function f(a: Text) {}'],
  ['export interface A { b: 1 }', 'export type A = { b: 1; c?: 2 };'],
  ['export interface A { b: 1; c: 2 }', 'interface B { b: 1 } export interface A extends B { c: 2 }'],
  ['export interface A { b: 1 }', "export type A = Pick<B, 'b'>;"],
  ['export class A { private b() {} }', 'export class A {}'],
  [
    'export function f(a: string | number) {}',
    'export function f(a: string): void; export function f(a: number): void; export function f(a: any) {}',
  ],
  ['export interface A { on: (b: 1) => void }', 'export interface A { on: (b: 1, c: 2) => void }'],
  ['export type A = 1;', '', 'removed A'],
  ['export enum A { B, C }', 'export enum A { B }', 'removed A.C'],
  ['export interface A { b: 1; c(): void }', 'export interface A { b: 1 }', 'removed A.c'],
  ['export interface A { b?: 1 }', 'export interface A { b: 1; c: 2 }', 'member_required A.b', 'member_required A.c'],
  ['export namespace A { export const b = 1; }', 'export namespace A { const b = 1; }', 'removed A.b'],
  ['function f(a?: 1) {} export = f;', 'function f(a: 1) {} export = f;', expect.stringMatching(/^parameter_required/)],
  ["type A = 'x' | 'y'; export function f(a: A) {}", "export function f(a: 'x') {}", 'parameter_narrowed f'],
  [
    'export function f(a: string): void; export function f(a: number): void; export function f(a: any) {}',
    'export function f(a: string): void; export function f(a: any) {}',
    'parameter_narrowed f',
  ],
  ['export class A {}', 'export interface A {}', 'kind_changed A'],
];

const declarations = [
  [
    'declare function f(): void; declare namespace f { interface A {} const b: 1; } export = f;',
    'declare function f(): void; export = f;',
    'removed A',
    'removed b',
  ],
];

const pairs = (list, extension) => list.map(([before, after, ...want]) => ({ before, after, want, extension }));
const cases = [
  ...pairs(javascript, 'js'),
  ...pairs(typescript, 'ts'),
  ...pairs(declarations, 'd.ts'),
  { path: 'src/gone.js', before: F, after: null, want: ['file_removed src/gone.js'] },
  { path: 'test/a.test.js', before: F, after: '', want: [] },
];
const elided = { before: `${F}\nexport const g = 1;`, after: `${F}\n// ... rest of the code unchanged\n` };
const overridden = { before: 'export class A extends B { c() {} }', after: 'export class A extends B {}' };

let findings;
beforeAll(async () => {
  findings = await findingsOfEach(apiCompat, [...cases, elided, overridden], BASE);
}, 60_000);

test.each(cases)('$before → $after', (each) => {
  expect(findings.get(each).map(({ rule, identity }) => `${rule} ${identity}`)).toEqual(each.want);
  expect(findings.get(each).filter(({ weight }) => weight !== 'fault')).toEqual([]);
});

test('names the comment that stands in for removed code', () => {
  expect(findings.get(elided)).toMatchObject([
    { line: 2, message: expect.stringMatching(/`g`.*rest of the code unchanged/) },
  ]);
});

test('a method that an unseen base class may supply is a doubt', () => {
  expect(findings.get(overridden)).toMatchObject([{ identity: 'A#c', weight: 'doubt' }]);
});

test('a renamed parameter breaks callers only where names are public', () => {
  const [before, after] = ['a', 'b'].map((name) => [{ parameters: [{ name, need: 'required' }] }]);
  expect(compareSignatures(before, after, false)).toBeUndefined();
  expect(compareSignatures(before, after, true)).toMatchObject({ rule: 'parameter_renamed' });
});
