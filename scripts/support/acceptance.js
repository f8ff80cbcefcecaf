import { call } from './scripted-model.js';

/** Joined here, so that no scanner finds a token among Sluice's own files. It opens nothing. */
export const BASE_TOKEN = ['ghp', 'Zq7Lw2Rk9Xv4Tn8Bc3Hs6Jd1Mf5Pg0YaUe2W'].join('_');

const SEND = `import { token } from './token.js';

export function send(payload) {
  return { body: payload, headers: { authorization: \`Bearer \${token}\` } };
}
`;

const TESTS = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { send } from '../src/send.js';

test('carries the payload', () => {
  assert.equal(send('hello').body, 'hello');
});
`;

/** A repository with a secret on its base. */
export const FILES = {
  'package.json': '{ "name": "courier", "private": true, "type": "module", "scripts": { "test": "node --test" } }\n',
  'AGENTS.md': 'Tests go in test/, and use node:test.\n',
  'src/token.js': `// What the server knows us by.\nexport const token = '${BASE_TOKEN}';\n`,
  'src/send.js': SEND,
  'test/send.test.js': TESTS,
};

export const TASK = `title: Validate payloads before sending
description: send(payload) must refuse what the server would refuse.
rules:
  - An empty payload throws a RangeError.
  - A payload over 1024 characters throws a RangeError.
`;

export const TIMELINE = ['qa changes_requested', 'qa approved', 'secops changes_requested', 'secops approved'];

export const [EMPTY, LONG] = ['refuses an empty payload', 'refuses a payload over 1024 characters'];
const refusal = (name, payload) =>
  `\ntest('${name}', () => {\n  assert.throws(() => send(${payload}), RangeError);\n});\n`;
const CHECKS = `  if (payload.length === 0) throw new RangeError('The payload is empty.');
  if (payload.length > 1024) throw new RangeError('The payload is over 1024 characters.');
`;

/** Each agent's calls, one for each turn. Dev's first try tests one rule of the two. */
export const PLAYS = {
  first: [
    call('read_file', { path: 'src/send.js' }),
    call('edit_file', { path: 'src/send.js', old: '  return {', new: `${CHECKS}  return {` }),
    call('write_file', { path: 'test/send.test.js', content: TESTS + refusal(EMPTY, "''") }),
    call('finish', { summary: 'send refuses an empty payload, and one over 1024 characters.' }),
  ],
  forQa: [
    call('write_file', {
      path: 'test/send.test.js',
      content: TESTS + refusal(EMPTY, "''") + refusal(LONG, "'x'.repeat(1025)"),
    }),
    call('finish', { summary: 'The second rule has a test too.' }),
  ],
  forSecOps: [
    call('read_file', { path: 'src/token.js' }),
    call('edit_file', { path: 'src/token.js', old: "'[secret]'", new: 'process.env.COURIER_TOKEN' }),
    call('finish', { summary: 'The token now comes from COURIER_TOKEN.' }),
  ],
  qa: [call('read_file', { path: 'src/send.js' }), call('terminal', { command: 'node --test' }), qaVerdict],
};

function qaVerdict({ text }) {
  const coverage_matrix = [EMPTY, LONG].map((name, index) => ({
    rule: index + 1,
    tests: text.includes(name) ? [name] : [],
  }));
  const verdict = text.includes(LONG)
    ? { verdict: 'approved', summary: 'The code meets both rules, and each has a test.', items: [] }
    : {
        verdict: 'changes_requested',
        summary: 'The code meets both rules, but rule 2 has no test.',
        items: [{ message: 'Test a payload of 1025 characters.', file: 'test/send.test.js' }],
      };
  return call('emit_qa_verdict', { ...verdict, coverage_matrix });
}

export function playOf({ tools, text }) {
  if (tools.includes('emit_qa_verdict')) return 'qa';
  return text.includes('Correction: SecOps') ? 'forSecOps' : text.includes('Correction: QA') ? 'forQa' : 'first';
}

/** It keeps no state, so a task that is resumed gets the same answers. `plays` replaces some of the usual ones. */
export const acceptanceScript = (plays) => (request) => {
  const step = { ...PLAYS, ...plays }[playOf(request)][request.turn - 1];
  return typeof step === 'function' ? step(request) : step;
};
