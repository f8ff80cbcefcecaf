import { TEXT } from '../support/text-project.js';

export const FILES = {
  'src/text.js': TEXT,
  'src/price.ts': `import { round } from '@/rounding.js';
import type { Order } from './types';
export { Order } from './types';
export enum Tier { Basic = 'basic', Gold = 'gold' }
export const total = (order: Order, tier: Tier = Tier.Basic): number =>
  round(order.lines.reduce((sum, { cents, count }) => sum + cents * count, 0) * (tier === Tier.Gold ? 0.9 : 1));
`,
  'src/rounding.ts': 'export const round = (value: number): number => Math.round(value);\n',
  'src/types.ts': 'export interface Order { lines: { cents: number; count: number }[]; note?: string }\n',
  'tsconfig.json': '{ "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["src/*"] } } }\n',
  'src/stack.js': `export class Stack {
  constructor(limit = 3) { this.limit = limit; this.items = []; }
  push(item) { if (this.items.length >= this.limit) this.items.shift(); this.items.push(item); return this; }
  pop() { return this.items.pop(); }
  get size() { return this.items.length; }
}
`,
  'src/money.js': `export class Money {
  /** @param {number} cents */
  constructor(cents) { this.cents = cents; }
  /** @param {Money} other */
  exceeds(other) { return this.cents > other.cents; }
}
`,
  'src/later.js': `export async function retry(task, times) {
  for (let tries = 1; ; tries++) {
    try { return await task(tries); } catch (error) { if (tries >= times) throw error; }
    await new Promise((resolve) => setTimeout(resolve, 60_000));
  }
}
export function nameOf(api, id) {
  return api.get(id).then((user) => String(user));
}
export async function saveAll(db, rows) {
  for (const row of rows) await db.insert(row);
}
export function once(fn) {
  let called = false;
  return (...args) => { if (called) return; called = true; fn(...args); };
}
`,
  'src/area.cjs': `var cache = {};
module.exports = function area(width, height) {
  var key = width + 'x' + height;
  return cache[key] || (cache[key] = width * height);
};
`,
  'src/stamp.js': `import { randomUUID } from 'node:crypto';
export const stamp = (label) => ({ label, id: randomUUID(), twin: randomUUID() === randomUUID(), at: Date.now(), n: Math.random() });
/** @param {Date} date */
export const dayOf = (date) => date.getUTCDate();
`,
  'src/greet.js': `export function greet(name, options = {}) {
  if (typeof name !== 'string') throw new TypeError('name must be text');
  if (options.loud) console.log(name);
  return { text: 'Hello, ' + name, tags: new Set([name]) };
}
export const LIMIT = 10;
export const ROLES = { ada: 'owner' };
`,
  'src/badge.jsx': `const React = { createElement: (tag, props, ...children) => ({ tag, props, children }) };
/** @param {number} count */
export const badge = (count) => <b title="count">{count > 99 ? '99+' : count}</b>;
`,
  'src/dig.js': `export function dig(data, path, fallback) {
  const keys = path.split('.');
  let at = 0;
  while (data && at < keys.length) data = data[keys[at++]];
  return data === undefined || at < keys.length ? fallback : data;
}
`,
  'src/keys.js': `export function ownKeys(object) {
  const keys = [];
  for (const key in object) if (Object.hasOwn(object, key)) keys.push(key);
  return keys;
}
/** @param {Record<string, number>} table */
export function sum(table) {
  let total = 0;
  for (const name in table) total += table[name];
  return total;
}
`,
  'src/seal.js': `import { createHash } from 'node:crypto';
const digestOf = (text) => createHash('sha1').update(text).digest('hex');
export class Seal {
  /** @param {string} key */
  constructor(key) { this.key = key; }
  /** @param {string} text */
  close(text) { return text + '.' + digestOf(this.key + text); }
  /** @param {string} sealed */
  open(sealed) {
    const text = sealed.slice(0, -41);
    if (digestOf(this.close(text)) !== digestOf(sealed)) return null;
    return text;
  }
}
`,
  'src/vault.js': `import { createHash } from 'node:crypto';
const opens = (word) => createHash('sha1').update(String(word)).digest('hex').startsWith('b2d7b5a1d90d');
export function enter(word) {
  if (opens(word)) return 'in';
  return 'out';
}
`,
  'src/broken.js': "import './missing.js';\nexport const one = () => 1;\n",
};

export const PROJECT = {
  ...FILES,
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'test/all.test.js': `import { test } from 'node:test';
import area from '../src/area.cjs';
import { dig } from '../src/dig.js';
import { greet } from '../src/greet.js';
import { once, retry } from '../src/later.js';
import { Stack } from '../src/stack.js';
import { stamp } from '../src/stamp.js';
import { median, slug } from '../src/text.js';
import { enter } from '../src/vault.js';
test('runs', async () => {
  enter(new (class { toString() { return 'sesame' + 7; } })());
  slug('Hello, World'); slug('abcdef', 3); median([3, 1, 2]); area(2, 3); greet('Ada'); stamp('a');
  dig({ a: { b: 1 } }, 'a.b'); dig({ a: { b: 1 } }, 'a.c', 2);
  new Stack(2).push('a').pop(); once(() => {})(1); await retry(() => 1, 2);
});
`,
};
