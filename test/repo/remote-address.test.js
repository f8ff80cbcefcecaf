import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressOf, isSameAddress } from '../../src/repo/remote-address.ts';

const same = async (one, other) => isSameAddress(await addressOf(one, '/srv/a'), await addressOf(other, '/srv/b'));

test.for([
  ['git@Example.test:Owner/shop.git', 'https://example.test/owner/shop/', true],
  ['ssh://git@example.test:2222/owner/shop.git', 'http://example.test:3000/owner/shop', true],
  ['ssh://[::1]/git/shop.git', '[::1]:git/shop', true],
  ['../git/shop.git', 'file:///srv/git/shop.git/', true],
  ['/srv/git/shop.git', 'git@example.test:/srv/git/shop.git', true],
  ['/srv/shop', '/srv/shop.git', false],
  ['/srv/git/shop.git', 'example.test:/old/srv/git/shop.git', false],
  ['example.test:owner/shop', 'example.test:fork/shop', false],
  ['example.test:owner/shop', 'mirror.test:owner/shop', false],
])('%s and %s: %s', async ([one, other, expected]) => {
  expect(await same(one, other)).toBe(expected);
});

test('no password is part of an address', async () => {
  const password = fc.string({ unit: 'binary-ascii' }).filter((text) => !text.includes('/'));
  const property = fc.asyncProperty(password, async (text) => {
    expect(await addressOf(`https://me:${text}@example.test/owner/shop.git`, '/')).toBe('example.test/owner/shop');
  });
  await fc.assert(property, { seed: 1 });
});
