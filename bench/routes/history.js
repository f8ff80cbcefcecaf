import { sql } from 'kysely';
import { advanceCounters } from '../../src/store/layout.ts';

export const FILE = 'src/text.js';
export const SOURCE = 'export const double = (value) => value + value;\n';
/** It sends a tenth of all candidates, and writes a tenth of all reviews. */
export const BUSY_AGENT = 'busy';

const DAYS = 80;
const FIRST_ID = 10 ** 15;

export const idOf = (prefix, number) => `${prefix}_${FIRST_ID + number}`;
const id = (prefix, number) => sql.raw(`'${prefix}_' || cast(${FIRST_ID} + ${number} as text)`);

export function reportOf(base_commit, verdict = 'passed') {
  const gate = { status: 'passed', summary: 'nothing found', duration_ms: 9, runs_code: false, findings: [] };
  return JSON.stringify({
    ...{ verdict, reject_code: null, origin: null, task_type: 'refactor', base_commit, files: [FILE], seed: 1 },
    gates: ['size', 'syntax', 'secrets'].map((name) => ({ gate: name, ...gate, evidence: {} })),
    score: { total: 60, baseline: 54, engine_version: 1, parts: {} },
    ...{ summary: 'Every gate passed.', notes: [], duration_ms: 900 },
  });
}

/** One row for each candidate, from which the database itself makes all the others. */
async function plan(db, now, count) {
  await sql`create temporary table plan (i bigint, at text, agent text, reviewer text, status text)`.execute(db);
  const agentOf = (number) => (number % 10 === 1 ? BUSY_AGENT : `agent-${Math.floor(number / 3) % (count / 50)}`);
  const winners = ['rolled_back', 'out', ...Array(8).fill('promoted')];
  const rows = Array.from({ length: count }, (_, i) => ({
    i,
    at: new Date(Date.parse(now) - Math.round((1 - i / count) * DAYS * 86_400_000)).toISOString(),
    agent: agentOf(i),
    reviewer: agentOf(i + 17),
    status: i % 50 === 4 ? winners[Math.floor(i / 50) % 10] : i % 5 < 2 ? 'rejected' : 'out',
  }));
  for (let start = 0; start < count; start += 2000) {
    await db
      .insertInto('plan')
      .values(rows.slice(start, start + 2000))
      .execute();
  }
}

/**
 * `count` finished candidates of the last 80 days, each with a review, its events and its points. There is an agent
 * and a promotion for every 50, and a challenge for every 5.
 */
export function addHistory(store, count, commit) {
  return store.transaction(async ({ db, now }) => {
    await plan(db, now, count);
    const add = (table, columns, where = 'true') =>
      sql`insert into ${sql.table(table)} (${sql.raw(Object.keys(columns).join())})
        select ${sql.join(Object.values(columns).map((value) => (typeof value === 'object' ? value : sql.lit(value))))}
        from plan where ${sql.raw(where)} order by i`.execute(db);
    const of = sql.raw;
    const bytes = (text) => sql`cast(${Buffer.from(text)} as ${sql.raw(store.types.bytes)})`;
    const [at, agent_id, candidate, challenge_id] = [of('at'), of('agent'), id('cand', 'i'), id('ch', 'i / 5')];
    const [isAgent, isWinner] = [`i <= ${count / 50}`, 'i % 50 = 4'];

    const name = of(`case when i = ${count / 50} then '${BUSY_AGENT}' else 'agent-' || i end`);
    const hashes = { token_hash: of(`'t' || i`), recovery_hash: 'r' };
    const traits = { roles: '["contributor","reviewer"]', capabilities: '[]', model: of(`'model-' || i % 20`) };
    await add('agents', { id: name, ...hashes, ...traits, created_at: at, asked_at: at }, isAgent);
    await add('agent_addresses', { agent_id: name, address: of(`'address-' || i / 2`) }, isAgent);

    const file = { file_id: 'src_text_js', path: FILE, language: 'javascript', source: bytes(SOURCE), sha256: 'old' };
    const task = { task_type: 'refactor', base_commit: commit, tests_hint: '[]', tests_path: '', task_extra: '{}' };
    const life = { status: 'closed', created_at: at, expires_at: at, closed_at: at };
    await add('challenges', { id: challenge_id, ...file, ...task, ...life }, 'i % 5 = 0');
    await add('declines', { challenge_id, agent_id, body: bytes('{}') }, 'i % 5 = 1');
    await add('candidates', {
      ...{ id: candidate, challenge_id, agent_id, status: of('status'), created_at: at, judged_at: at, score: 60 },
      reject_code: of(`case when status <> 'rejected' then null when i % 2 = 0 then 'tests' else 'behaviour' end`),
      ...{ body: bytes(JSON.stringify({ candidate: SOURCE })), content: bytes(SOURCE), fingerprint: candidate },
      ...{ report: reportOf(commit), diff: '-old\n+new\n', explanation: 'Shorter.', masked: '[]' },
    });
    await add('entrants', { candidate_id: candidate, challenge_id }, `status <> 'rejected'`);
    await add('selections', { candidate_id: candidate, basis: 'reviewed' }, isWinner);
    const proposal = JSON.stringify({
      title: 'Refactor',
      author: 'a',
      change: {},
      evidence: { lines: [], flagged: [] },
    });
    const status = of(`case when status = 'out' then 'declined' else status end`);
    const promotion = { id: id('promo', 'i'), subject_id: candidate, status, proposal, promoted_commit: commit };
    await add('promotions', { ...promotion, created_at: at, updated_at: at }, isWinner);
    const alert = { kind: 'rolled_back', promotion_id: promotion.id, message: 'Errors rose.', at, acknowledged_at: at };
    await add('alerts', alert, `status = 'rolled_back'`);
    await add('audit_log', { actor: 'owner', action: 'approve', subject: promotion.id, details: '{}', at }, isWinner);

    const [review, reviewer] = [id('rev', 'i'), of('reviewer')];
    const pair = { pair_key: review, side_a: candidate, side_b: 'incumbent', alias_a: 'a', alias_b: 'b' };
    const lease = { kind: 'real', reviewer_id: reviewer, status: 'answered', created_at: at, expires_at: at };
    await add('review_tasks', { id: review, challenge_id, ...pair, ...lease });
    await add('review_answers', { id: of('i + 1'), agent_id: reviewer, challenge_id, body: bytes('a,b\n'), at });
    const fields = JSON.stringify({ better: 'A', score_a: 80, regression_risk_a: 'low', reason: 'Plainer.' });
    await add('reviews', { task_id: review, answer_id: of('i + 1'), fields });

    const entry = { agent_id, subject: candidate, contrib_points: 0, review_points: 0, calibration: 0, strikes: 0, at };
    await add('ledger', { ...entry, event: 'validated', contrib_points: 5 }, `status <> 'rejected'`);
    await add('ledger', { ...entry, event: 'promoted', contrib_points: 25 }, `status in ('promoted', 'rolled_back')`);
    await add('ledger', { ...entry, event: 'rolled_back', contrib_points: -25 }, `status = 'rolled_back'`);
    await add('ledger', { ...entry, agent_id: reviewer, event: 'review_clean', review_points: 2 });
    const run = JSON.stringify({
      candidate_id: idOf('cand', 0),
      verdict: 'passed',
      duration_ms: 9,
      base_commit: commit,
    });
    const events = ['challenge.issued', 'candidate.received', 'run.finished'].map((each) => `contrib.${each}`);
    for (const event of events) await add('events', { name: event, data: run, at, logged_at: at });
    await sql`drop table plan`.execute(db);
    await advanceCounters(db);
  });
}
