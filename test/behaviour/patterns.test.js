import fc from 'fast-check';
import { expect, test } from 'vitest';
import { samplerOf } from '../../src/engine/behaviour/inputs/patterns.ts';
import { seededRandom } from '../../src/support/random.ts';

test.each([
  /^\d{4}-(0[1-9]|1[0-2])$/,
  /^(?<sign>[+-])?(?:\d+\.)?\d+ ?(kb|mb)$/i,
  /^(['"])[^'"\\]*\1$/,
  /^\p{Lu}\p{Ll}+\u{1F600}$/u,
  /^[\x41-\x43\]]\t\/\.$/,
])('samples of %s mostly match, and some just miss', (pattern) => {
  const [sample, random] = [samplerOf(pattern), seededRandom(1)];
  const matching = Array.from({ length: 500 }, () => sample(random)).filter((text) => pattern.test(text)).length;
  expect(matching).toBeGreaterThan(300);
  expect(matching).toBeLessThan(500);
});

test('any text at all gives short samples', () => {
  const pieces = fc.constantFrom(
    ...'()[]{}*+?|\\^$.-a1',
    '(?:',
    '(?<=',
    '{99999}',
    '{0,99999}',
    '\\u{FFFFFF}',
    '\\p{',
    '\\1',
    '('.repeat(500),
  );
  const property = fc.property(fc.array(pieces, { maxLength: 60, size: 'max' }), (parts) => {
    expect(samplerOf({ source: parts.join(''), flags: '' })(seededRandom(1)).length).toBeLessThan(100_000);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
