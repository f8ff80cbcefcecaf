import { NO_SCORE } from '../../src/engine/score/index.ts';
import { newId } from '../../src/store/ids.ts';
import { openStore } from '../../src/store/store.ts';
import { secondsAfter, systemClock } from '../../src/support/clock.ts';
import { sha256 } from '../../src/support/digest.ts';
import { readyDatabaseOf } from './postgres.js';
import { git } from './repos.js';
import { TEXT, TIDY_TEXT } from './text-project.js';

export async function withStore(folder, work) {
  const gitDir = git(folder, 'rev-parse', '--path-format=absolute', '--git-common-dir');
  const store = await openStore({
    dataDir: `${gitDir}/sluice`,
    databaseUrl: readyDatabaseOf(folder).DATABASE_URL,
    clock: systemClock,
  });
  return work(store).finally(store.close);
}

/** A fix is verified by its tests alone, where a refactor is also searched, which takes twice as long again. */
export const AS_FIX = { taskType: 'fix' };

/** Stores a challenge and judged candidates for it, as the worker leaves them. Returns the candidates' ids. */
export function addCandidates(
  folder,
  answers = [{}],
  { path = 'src/text.js', source = TEXT, taskType = 'refactor' } = {},
) {
  const base_commit = git(folder, 'rev-parse', 'HEAD');
  const challenge_id = newId('ch');
  const add = async ({ db, now }) => {
    const agent = {
      id: 'atlas',
      roles: '[]',
      capabilities: '[]',
      model: 'coder:7b',
      token_hash: 't',
      recovery_hash: 'r',
    };
    await db
      .insertInto('agents')
      .values({ ...agent, created_at: now })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const file = { file_id: path.replace(/\W/g, '_'), path, language: 'javascript', sha256: sha256(source) };
    const tests = { tests_hint: '[]', task_extra: '{}', tests_path: 'test/added.test.js' };
    const life = { status: 'reviewing', created_at: now, expires_at: secondsAfter(now, 86_400) };
    await db
      .insertInto('challenges')
      .values({
        id: challenge_id,
        task_type: taskType,
        base_commit,
        source: Buffer.from(source),
        ...file,
        ...tests,
        ...life,
      })
      .execute();
    const rows = answers.map(({ content = TIDY_TEXT, tests, report, ...fields }) => ({
      id: newId('cand'),
      challenge_id,
      agent_id: agent.id,
      status: 'validated',
      body: Buffer.from('{}'),
      content: Buffer.from(content),
      tests: tests ? Buffer.from(tests) : null,
      report: JSON.stringify({
        ...{ verdict: 'passed', summary: 'Every gate passed.', task_type: taskType, base_commit, files: [path] },
        ...{ gates: [], file_evidence: [], score: NO_SCORE, notes: [], duration_ms: 1, ...report },
      }),
      diff: '-old\n+new\n',
      explanation: 'Chains the calls.',
      created_at: now,
      ...fields,
    }));
    for (const row of rows) await db.insertInto('candidates').values(row).execute();
    return rows.map(({ id }) => id);
  };
  return withStore(folder, (store) => store.transaction(add));
}

/** The values of one column, in the order in which the rows were written. */
export async function column(folder, table, name) {
  const rows = await withStore(folder, ({ db }) => db.selectFrom(table).selectAll().execute());
  return rows.map((row) => row[name]);
}
