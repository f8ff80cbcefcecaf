import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { readSettings } from '../../src/config/settings.ts';

test('the defaults are closed to strangers', () => {
  expect(readSettings({})).toMatchObject({
    CONTRIB_REGISTRATION: 'local',
    CONTRIB_ALLOW_L1_PROMOTE: false,
    CONTRIB_QUERY_TOKEN: false,
    CONTRIB_TRUSTED_PROXIES: [],
    CONTRIB_RUN_TIMEOUT: 30,
    CONTRIB_RUN_BUDGET: availableParallelism(),
    RATE_LIMIT_CONTRIB_CHALLENGE: [
      { count: 1, seconds: 600 },
      { count: 5, seconds: 86400 },
    ],
  });
});

test.each([
  ['CONTRIB_ENABLED', 'OFF', false],
  ['CONTRIB_ENABLED', '0', false],
  ['CONTRIB_ENABLED', '', true],
  ['CONTRIB_RUN_TIMEOUT', ' 5\r', 5],
  ['RATE_LIMIT_GLOBAL', 'off', []],
  ['CONTRIB_TRUSTED_PROXIES', '10.0.0.0/8, ::1', ['10.0.0.0/8', '::1']],
])('%s=%j is read as %j', (name, text, value) => {
  expect(readSettings({ [name]: text })[name]).toEqual(value);
});

test.each([
  ['CONTRIB_ENABLED', 'flase', 'must be true or false'],
  ['CONTRIB_RUN_TIMEOUT', '30s', 'must be a whole number'],
  ['CONTRIB_RUN_TIMEOUT', '0', 'must be at least 1'],
  ['CONTRIB_RUN_BUDGET', '9999', 'must be at most 1024'],
  ['RATE_LIMIT_GLOBAL', '0:60', 'must be count:seconds'],
  ['CONTRIB_REGISTRATION', 'public', 'must be local or invite or open'],
  ['CONTRIB_TRUSTED_PROXIES', '10.0.0.0/33', 'must be addresses or CIDR ranges'],
  ['CONTRIB_PUBLIC_URL', 'https://example.test/sluice', 'must have no path'],
  ['CONTRIB_PUBLIC_URL', 'sluice.example:8080', 'must be an http or https address'],
])('%s=%j is refused by name', (name, text, rule) => {
  expect(() => readSettings({ [name]: text })).toThrow(`${name} ${rule}`);
});

test.each([
  ['CONTRIB_DATA_DIR', '"/var/lib/sluice"'],
  ['DATABASE_URL', "'postgres://sluice:secret@127.0.0.1/sluice'"],
])('quotes that an env file left around %s are named', (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(`${name} has quotes around its value.`);
});

test("a misspelt name is refused, and another program's variable is not", () => {
  expect(() => readSettings({ CONTRIB_REGISTRATON: 'invite' })).toThrow(
    expect.objectContaining({
      message: 'There is no setting CONTRIB_REGISTRATON.',
      mend: 'Rename it to CONTRIB_REGISTRATION.',
    }),
  );
  expect(readSettings({ CONTRIB_GUIDE: 'x', DATABASE_URI: 'x' })).toEqual(readSettings({}));
});
