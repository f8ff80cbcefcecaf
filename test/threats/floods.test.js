import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { edit } from '../support/repos.js';
import { AGENTS, CONTRIB, serve, serveNothing } from '../support/server.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const countOf = (answers, outcome) => answers.filter((answer) => answer.outcome === outcome).length;

async function withChallenge(options) {
  const server = await serve({ worker: false, ...options });
  const agent = await server.agent();
  return { server, agent, challenge: (await agent.next()).data };
}

describe('floods', () => {
  test('quotas per agent and address: of ten times its quota an agent gets three in, and its address twelve', async () => {
    const { server, agent, challenge } = await withChallenge({ env: { RATE_LIMIT_CONTRIB_SUBMIT: '3:600' } });
    const flood = (each, count) =>
      times(count, (n) => each.submit(challenge, `${TIDY_TEXT}// ${each.agent_id} ${n}\n`));
    const own = await flood(agent, 30);
    expect([countOf(own, '202 ok'), countOf(own, '429 rate_limited')]).toEqual([3, 27]);
    expect(own.find(({ ok }) => !ok).error.message).toMatch(/limit is 3 candidates in 600 seconds for each agent/);

    const others = (await times(10, async (n) => flood(await server.agent(`sybil-${n}`), 3))).flat();
    expect([countOf(others, '202 ok'), countOf(others, '429 rate_limited')]).toEqual([9, 21]);
    expect(others.find(({ ok }) => !ok).error.message).toMatch(/limit is 12 candidates .* for each address/);
  });

  test('quotas per address: requests without a token are counted too', async () => {
    const server = await serveNothing({ RATE_LIMIT_GLOBAL: '5:600' });
    const answers = await times(50, () => server.call(`${CONTRIB}/ping`));
    expect([countOf(answers, '200 ok'), countOf(answers, '429 rate_limited')]).toEqual([5, 45]);
  });

  test('strikes: three hostile candidates ban their author', async () => {
    const { agent, challenge } = await withChallenge({ worker: true });
    for (const n of [1, 2, 3])
      await agent.verdict(challenge, edit(TEXT, '  let text', `  eval(title + ${n});\n  let text`));
    expect((await agent.submit(challenge, TIDY_TEXT)).outcome).toBe('403 agent_banned');
  });
});

describe('sybils', () => {
  test('duplicates: one file under ten names is judged once', async () => {
    const { server, challenge } = await withChallenge();
    const answers = await times(10, async (n) => (await server.agent(`sybil-${n}`)).submit(challenge, TIDY_TEXT));
    expect([countOf(answers, '202 ok'), countOf(answers, '409 duplicate_submission')]).toEqual([1, 9]);
  });

  test('invites: by default no request that came through a proxy registers without one', async () => {
    const server = await serveNothing();
    const headers = { 'x-forwarded-for': '192.0.2.1' };
    const { outcome } = await server.call(`${AGENTS}/register`, { json: { agent_id: 'stranger' }, headers });
    expect(outcome).toBe('403 invite_required');
  });

  test('quotas per address: registrations are counted', async () => {
    const server = await serveNothing({ RATE_LIMIT_REGISTER: '2:3600' });
    const answers = await times(20, (n) => server.call(`${AGENTS}/register`, { json: { agent_id: `sybil-${n}` } }));
    expect([countOf(answers, '201 ok'), countOf(answers, '429 rate_limited')]).toEqual([2, 18]);
  });
});

describe('a full disk', () => {
  test('retention: of ten times the quota, intake takes what fits and names the quota', async () => {
    const { agent, challenge } = await withChallenge({ env: { CONTRIB_DISK_QUOTA_MB: '1' } });
    const padded = (n) => `${TIDY_TEXT}// ${n} ${randomBytes(100_000).toString('hex')}\n`;
    const answers = [];
    for (let n = 0; n < 50; n++) answers.push(await agent.submit(challenge, padded(n)));
    const taken = countOf(answers, '202 ok');
    expect([taken > 0 && taken <= 5, countOf(answers, '503 queue_full')]).toEqual([true, 50 - taken]);
    expect(answers.at(-1).error.message).toMatch(/quota/i);
  });
});
