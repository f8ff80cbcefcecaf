import { expect, test } from 'vitest';
import { rateLimitWait } from '../../src/release/forges/api.ts';
import { standingOf } from '../../src/release/forges/checks.ts';

test.each([
  [403, {}, 'Resource not accessible', undefined],
  [403, {}, 'API rate limit exceeded', 60],
  [429, { 'retry-after': '7' }, '', 7],
  [429, { 'retry-after': new Date(9000).toUTCString() }, '', 8],
  [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '30' }, '', 29],
  [200, { 'x-ratelimit-remaining': '0' }, '', undefined],
])('status %i with %o and %j means a wait of %s', (status, given, text, seconds) => {
  const headers = new Headers({ date: new Date(1000).toUTCString(), ...given });
  expect(rateLimitWait({ status, headers, text }, 0)).toBe(seconds);
});

test.each([
  [[], {}, 'pending'],
  [[], { seconds: 11 }, 'passed'],
  [[], { seconds: 11, hasCi: true }, 'pending'],
  [[], { seconds: 301, hasCi: true }, 'overdue'],
  [[], { required: false, hasCi: true }, 'passed'],
  [['passed'], { required: ['other'] }, 'pending'],
  [['passed'], { seconds: 299, hasCi: true, onBase: ['slow'] }, 'pending'],
  [['passed'], { seconds: 301, hasCi: true, onBase: ['slow'] }, 'passed'],
  [['passed'], { required: false, onBase: ['slow'] }, 'passed'],
  [['passed', 'pending'], { seconds: 3601 }, 'overdue'],
  [['pending', 'failed'], {}, 'failed'],
])('the checks %j with %o are %s', (states, wait, status) => {
  const checks = states.map((state) => ({ name: state, state }));
  expect(standingOf(checks, { required: [], hasCi: false, onBase: [], seconds: 0, ...wait }).status).toBe(status);
});
