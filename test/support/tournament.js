import { appointAgent } from '../../src/admin/agents.ts';
import { CSV_HEADER } from '../../src/open-lane/reviews/columns.ts';
import { newId } from '../../src/store/ids.ts';
import { sha256 } from '../../src/support/digest.ts';
import { git } from './repos.js';
import { AGENTS, CONTRIB, serve } from './server.js';
import { TEXT, TIDY_TEXT } from './text-project.js';

/** A sound answer to a pair, with `fields` in place of the usual ones. */
export function reviewCsv(pair, fields = {}) {
  const better = fields.better ?? 'A';
  const row = {
    review_id: pair.review_task_id,
    challenge_id: pair.challenge_id,
    candidate_a: pair.candidate_a.id,
    candidate_b: pair.candidate_b.id,
    better,
    score_a: better === 'A' ? 80 : 60,
    score_b: better === 'B' ? 80 : 60,
    regression_risk_a: 'low',
    regression_risk_b: 'low',
    reason: '"Shorter, and ""plain""."',
    ...fields,
  };
  return `${CSV_HEADER}\n${CSV_HEADER.split(',').map((name) => row[name] ?? 7)}\n`;
}

/** Seeded candidates say how good they are. The incumbent has 0. */
export const qualityOf = ({ source }) => Number(source.match(/quality (-?\d+)/)?.[1] ?? 0);

export const byQuality = (pair) => ({ better: qualityOf(pair.candidate_a) > qualityOf(pair.candidate_b) ? 'A' : 'B' });

export async function reviewer(server, id, { appointed = true, ...fields } = {}) {
  const agent = await server.agent(id, { roles: ['contributor', 'reviewer'], ...fields });
  if (appointed) await appointAgent(server.app.store, { agentId: id, actor: 'owner' });
  const send = (body) => agent.call(`${CONTRIB}/review`, { body, headers: { 'content-type': 'text/csv' } });
  return Object.assign(agent, {
    send,
    take: () => agent.call(`${CONTRIB}/review/next`),
    review: (pair, fields = byQuality(pair)) => send(reviewCsv(pair, fields)),
    me: async () => (await agent.call(`${AGENTS}/me`)).data,
  });
}

/** Lets the reviewers work until none gets a pair. Returns what each was shown. */
export async function play(reviewers, judge = byQuality) {
  const shown = [];
  for (let before = -1; shown.length > before; ) {
    before = shown.length;
    for (const each of reviewers) {
      const { data: pair } = await each.take();
      if (!pair) continue;
      const answer = await each.review(pair, judge(pair, each));
      if (!answer.ok) throw new Error(answer.text);
      shown.push({ ...pair, reviewer: each.agent_id });
    }
  }
  return shown;
}

/** A server with an open challenge, and a validated candidate of each quality by an author of its own. */
export async function contest(qualities, { reviewers = 3, env, folder, model, scores = [] } = {}) {
  const server = await serve({ worker: false, env, folder });
  const { store } = server.app;
  const base_commit = git(server.folder, 'rev-parse', 'HEAD');
  const challenge_id = newId('ch');
  const authors = await Promise.all(qualities.map((_, index) => reviewer(server, `author-${index}`, { model })));
  const ids = qualities.map(() => newId('cand'));
  await store.transaction(async ({ db, now }) => {
    await db
      .insertInto('challenges')
      .values({
        ...{ id: challenge_id, status: 'open', task_type: 'refactor', base_commit, language: 'javascript' },
        ...{ file_id: 'src_text_js', path: 'src/text.js', source: Buffer.from(TEXT), sha256: sha256(TEXT) },
        ...{ tests_hint: '[]', task_extra: '{}', tests_path: 'test/added.test.js' },
        ...{ created_at: now, expires_at: new Date(Date.parse(now) + 86_400_000).toISOString() },
      })
      .execute();
    const rows = qualities.map((quality, index) => {
      const score = { total: scores[index] ?? 70 - index, baseline: 54, engine_version: 1, parts: {} };
      const report = {
        verdict: 'passed',
        summary: 'Every gate passed.',
        task_type: 'refactor',
        base_commit,
        score,
        file_evidence: [],
      };
      return {
        ...{ id: ids[index], challenge_id, agent_id: `author-${index}`, status: 'validated', score: score.total },
        ...{ body: Buffer.from('{}'), content: Buffer.from(`${TIDY_TEXT}// quality ${quality}\n`) },
        ...{ diff: '-old\n+new\n', explanation: `Chains the calls, take ${index}.`, created_at: now, judged_at: now },
        report: JSON.stringify({ ...report, files: ['src/text.js'], gates: [], notes: [], duration_ms: 1 }),
      };
    });
    await db.insertInto('candidates').values(rows).execute();
  });
  const judges = await Promise.all(Array.from({ length: reviewers }, (_, index) => reviewer(server, `judge-${index}`)));
  const standings = () =>
    Promise.all(ids.map(async (id, index) => (await authors[index].call(`${CONTRIB}/candidate/${id}/status`)).data));
  const statuses = async () => (await standings()).map(({ status }) => status);
  return { server, store, challenge_id, ids, authors, judges, standings, statuses };
}
