import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare } from '../../src/engine/behaviour/compare.ts';
import { valueSchema } from '../../src/engine/calls/value.ts';
import { calls } from '../../src/engine/languages/javascript/calls.ts';
import { decode } from '../../src/engine/languages/javascript/probes/run/decode.ts';
import { encode } from '../../src/engine/languages/javascript/probes/run/encode.ts';

const carried = (value) => valueSchema.parse(JSON.parse(JSON.stringify(encode(value, { maxParts: 5000 }))));

function likeness(before, after, args = []) {
  const [old, now] = [before, after].map((value) => [{ ending: 'returned', value: carried(value) }]);
  const comparison = compare([{ args }], old, now);
  return comparison.nuance ?? comparison.status;
}

test.each([
  [Number.NaN, Number.NaN, 'same'],
  [Number.NaN, null, 'different'],
  [undefined, null, 'different'],
  [new Set([1]), new Set([2]), 'different'],
  [new Set([1, 2]), new Set([2, 1]), 'key_order'],
  [new Map([['a', 1]]), new Map([['a', 2]]), 'different'],
  [1e12, 1e12 + 1, 'different'],
  [0.1 + 0.2, 0.3, 'last_digits'],
  [0.3, 0.3001, 'different'],
  [2 ** 53, 2 ** 53 - 1000, 'different'],
  [2 ** 53, 2 ** 53 + 2, 'different'],
  [20_000_000_000.01, 20_000_000_000.02, 'different'],
  [2e12 + 0.01, 2e12 + 0.02, 'different'],
  [1.0000000000001, 1.0000000000002, 'different'],
  [2e10 / 3, 2e10 / 3 + 0.000001, 'last_digits'],
  [0, -0, 'zero_sign'],
  [1, '1', 'different'],
  [[1, 2], [2, 1], 'different'],
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, 'key_order'],
  [{ a: undefined }, {}, 'different'],
  [new Date(0), new Date(1), 'different'],
  [Buffer.from('a'), Uint8Array.from([97]), 'different'],
  [new TypeError('a is not a function'), new TypeError('b is not a function'), 'same'],
  [new TypeError('a'), new RangeError('a'), 'different'],
  [new Error('a'), new Error('b'), 'different'],
  ['() => (monitor0123456789ab.enter(1), 1)', '() => (monitorba9876543210.enter(2), 1)', 'same'],
  ['a'.repeat(5000), `${'a'.repeat(4999)}b`, 'different'],
])('%o against %o is %s', (before, after, expected) => {
  expect(likeness(before, after)).toBe(expected);
});

test('what is left of a cancelled fraction is a last digit', () => {
  expect(likeness(0.1 + 0.2 - 0.3, 0, [0.1, 0.2, 0.3])).toBe('last_digits');
});

test('a large argument excuses rounding, and no more', () => {
  expect(likeness(1e25 / 3, 1e25 * (1 / 3), [1e25])).toMatch(/same|last_digits/);
  expect(likeness(2 ** 53, 2 ** 53 - 1000, [2 ** 53])).toBe('different');
  expect(likeness(20_000_000_000.01, 20_000_000_000.02, [2e10])).toBe('different');
});

test('a printed stack trace may move, and other numbers may not', () => {
  const printing = (printed) => [{ ending: 'returned', value: null, printed }];
  const statusOf = (old, now) => compare([{ args: [] }], printing(old), printing(now)).status;
  expect(statusOf('File "a.py", line 186, in f', 'File "a.py", line 187, in f')).toBe('same');
  expect(statusOf('at f (/src/a.js:3:1)', 'at f (/src/a.js:4:9)')).toBe('same');
  expect(statusOf('error on line 1', 'error on line 2')).toBe('different');
});

test('a value survives the way to the host and back, and what is shown of it can be pasted', () => {
  const anyValue = fc.anything({
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withNullPrototype: true,
    stringUnit: 'binary',
  });
  const property = fc.property(anyValue, (value) => {
    const encoded = carried(value);
    expect(carried(decode(encoded, {}))).toEqual(encoded);
    expect(carried(new Function(`return ${calls.showValue(encoded)}`)())).toEqual(encoded);
    expect(likeness(value, value)).toBe('same');
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
