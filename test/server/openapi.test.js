import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { REFUSAL_STATUS } from '../../src/open-lane/refusal.ts';
import { operationsOf } from '../../src/server/discovery/openapi.ts';
import { ON_POSTGRES } from '../support/postgres.js';
import { runProgram } from '../support/run-program.js';
import { lacks } from '../support/scanners.js';
import { AGENTS, ALLOWLIST, CONTRIB, serve, servedRepo, serveNothing } from '../support/server.js';
import { BROKEN_TEXT, TIDY_TEXT } from '../support/text-project.js';
import { contest, reviewCsv } from '../support/tournament.js';

const OPENAPI = '/api/v1/openapi.json';
/** The errors of the console, of /readyz, and of a method that a path does not have. */
const OF_NO_OPERATION = ['forbidden', 'method_not_allowed', 'not_done', 'not_ready'];

/** Calls a route and holds its answer against the file, in which a field that is not described counts as a fault. */
async function checkedCalls(server) {
  const closed = (_, value) => (value?.properties ? { additionalProperties: false, ...value } : value);
  const document = JSON.parse((await server.call(OPENAPI)).text, closed);
  const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true }).addSchema(document, 'api');
  const operations = operationsOf(document);
  return async (operationId, path, options) => {
    const { method, responses } = operations.find((each) => each.operationId === operationId);
    const answer = await server.call(path, { method, ...options });
    const { schema } = responses[answer.status].content['application/json'];
    ajv.validate(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"api#/')), JSON.parse(answer.text));
    expect(ajv.errors, `${operationId} answered ${answer.text}`).toBeNull();
    return answer;
  };
}

test('the file is valid, names every error, and says truly which routes need a token', async () => {
  const server = await serveNothing();
  const { text } = await server.call(OPENAPI);
  expect(await new Validator().validate(JSON.parse(text))).toEqual({ valid: true });
  const undescribed = Object.keys(REFUSAL_STATUS).filter((code) => !text.includes(`"${code}"`));
  expect(undescribed.sort()).toEqual(OF_NO_OPERATION);
  expect(text).not.toContain('/admin');
  for (const { method, path, security } of operationsOf(JSON.parse(text))) {
    const { status } = await server.call(path.replace(/\{.*\}/, 'none'), { method });
    expect(status === 401, `${method} ${path}`).toBe(security.length > 0);
  }
});

test.each([false, true])('with public: %s, it describes each field on the way to a verdict', async (isPublic) => {
  const folder = servedRepo({ 'sluice.yaml': `public: ${isPublic}\n${ALLOWLIST}` });
  const server = await serve({ folder, env: { RATE_LIMIT_CONTRIB_SUBMIT: '3:600' } });
  const call = await checkedCalls(server);
  const atlas = await server.agent('atlas', { model: 'small' });
  const { token } = atlas;
  const { data: challenge } = await call('next_challenge', `${CONTRIB}/challenge/next`, { token });
  const outcomes = [];
  for (const file of [TIDY_TEXT, TIDY_TEXT, BROKEN_TEXT, `${TIDY_TEXT}eval('1');\n`, 'One too many', null]) {
    const json = atlas.answer(challenge, file);
    const { data, error } = await call('submit_candidate', `${CONTRIB}/candidate`, { token, json });
    const status = data && (await call('get_candidate_status', `${data.status_url}?wait=60`, { token })).data;
    outcomes.push(error?.code ?? status.reject_code ?? status.status);
  }
  expect(outcomes.join(' ')).toBe('validated duplicate_submission tests dangerous rate_limited schema_invalid');
  await call('get_profile', `${AGENTS}/me`, { token });
  await call('rotate_token', `${AGENTS}/rotate`, { token });
  for (const name of ['leaderboard', 'stats']) await call(`get_${name}`, `${CONTRIB}/${name}`);
});

test('it describes each field of a review and of the board', async () => {
  const { server, judges } = await contest([1], { reviewers: 1, env: { CONTRIB_REVIEW_MIN: '1' } });
  const call = await checkedCalls(server);
  const [{ token }] = judges;
  const { data: pair } = await call('next_review', `${CONTRIB}/review/next`, { token });
  const review = (body) => call('submit_review', `${CONTRIB}/review`, { token, body });
  expect([(await review('prose')).status, (await review(reviewCsv(pair))).status]).toEqual([422, 200]);
  const url = '/api/v1/board/posts/post_example_bug_reports';
  await call('add_reply', `${url}/replies`, { token, json: { body: 'Thanks.' } });
  await call('vote', `${url}/vote`, { token });
  expect((await call('get_post', url)).data.replies).toHaveLength(1);
  await call('search_board', '/api/v1/board/posts');
});

describe.skipIf(lacks('schemathesis'))('Schemathesis (skipped where it is not on PATH)', () => {
  const CHECKS = ['status_code', 'content_type', 'response_headers', 'response_schema'].map(
    (name) => `${name}_conformance`,
  );

  // A token only lets more requests reach the database.
  test.each(ON_POSTGRES ? ['with'] : ['with', 'without'])(
    'finds no 500 and no answer outside its schema, %s a token',
    async (mode) => {
      const server = await serve({ worker: false });
      const { token } = await server.agent('atlas', { roles: ['contributor', 'reviewer'] });
      // Replacing the token would leave the rest of the run without one.
      const access =
        mode === 'with' ? ['-H', `Authorization: Bearer ${token}`, '--exclude-operation-id=rotate_token'] : [];
      const { code, output } = await runProgram('schemathesis', [
        ...['run', server.url + OPENAPI, `--checks=not_a_server_error,${CHECKS}`, '--phases=fuzzing', ...access],
        ...['--max-examples=8', '--seed=1', '--generation-database=none', '--suppress-health-check=all'],
        '--request-timeout=120',
      ]);
      expect(code, output).toBe(0);
      expect(output).toMatch(/\d{3} generated/);
      expect(server.log.filter(({ level }) => level === 'error')).toEqual([]);
    },
  );
});
