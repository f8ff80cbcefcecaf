import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressMatcher, clientNetwork } from '../../src/support/address.ts';

const trusted = addressMatcher(['10.0.0.0/8', '::1']);
const check = (property) => fc.assert(property, { seed: 1 });

test.each([
  ['::ffff:192.0.2.1', undefined, '192.0.2.1'],
  ['fe80::1%eth0', undefined, 'fe80:0:0:0'],
  ['192.0.2.1', '198.51.100.1', '192.0.2.1'],
  ['::ffff:10.0.0.1', '203.0.113.7, 198.51.100.1, 10.0.0.2', '198.51.100.1'],
  ['::1', '[2001:DB8::5]:443', '2001:db8:0:0'],
  ['10.0.0.1', '198.51.100.1:5000', '198.51.100.1'],
  ['10.0.0.1', '198.51.100.1, unknown', '10.0.0.1'],
])('%s forwarding %s is %s', (peer, forwardedFor, network) => {
  expect(clientNetwork(peer, forwardedFor, trusted)).toBe(network);
});

test('nothing that a client writes before its own address counts', () => {
  check(
    fc.property(fc.string(), (forged) => clientNetwork('10.0.0.1', `${forged},192.0.2.1`, trusted) === '192.0.2.1'),
  );
});

test('any spelling of an IPv6 address gives a /64 or an IPv4 address', () => {
  const shape = /^([0-9a-f]{1,4}(:[0-9a-f]{1,4}){3}|\d+(\.\d+){3})$/;
  check(fc.property(fc.ipV6(), (address) => shape.test(clientNetwork(address, undefined, trusted))));
});
