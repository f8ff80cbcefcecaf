// How to ask each route. A recipe prepares a site, untimed, and gives the request. A plain GET needs none.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AGENTS_API, CONTRIB_API, LINKS } from '../../src/open-lane/links.ts';
import { ADMIN_API, CONSOLE } from '../../src/server/console/define.ts';
import { addTask } from '../../src/task-lane/add.ts';
import { BUSY_AGENT, FILE, idOf, SOURCE } from './history.js';
import { OWNER } from './site.js';

const fresh = () => `x${randomBytes(8).toString('hex')}`;
const admin = (site, path, json) => site.call(ADMIN_API + path, { token: OWNER, json });
const asBusy = (site, path, options) => site.call(path, { token: site.busy.token, ...options });
const newAgent = (site) => site.call(LINKS.register, { json: { agent_id: fresh() } });
const takeChallenge = (site) => asBusy(site, LINKS.next_challenge);
const draft = () => ({ section: 'safety', title: 'A thought', body: `It is ${fresh()}.` });
const newPost = async (site) => ({ id: (await asBusy(site, LINKS.posts, { json: draft() })).post_id });
const HOOK = { json: { url: 'https://agent.example/hook' } };
const newWebhook = (site) => asBusy(site, `${AGENTS_API}/webhook`, HOOK);
const STORY = { title: 'Double it', description: 'Twice.', rules: ['It doubles.'] };

/** So that the tournament always has a pair for the same reviewer. */
function forgetReviews({ write, tournament: { challenge_id } }) {
  return write(async (db) => {
    const tasks = db.selectFrom('review_tasks').select('id').where('challenge_id', '=', challenge_id);
    await db.deleteFrom('reviews').where('task_id', 'in', tasks).execute();
    await db.deleteFrom('review_tasks').where('challenge_id', '=', challenge_id).execute();
  });
}

async function review(site) {
  await forgetReviews(site);
  const pair = await asBusy(site, LINKS.next_review);
  const ids = [pair.review_task_id, pair.challenge_id, pair.candidate_a.id, pair.candidate_b.id];
  return {
    type: 'text/csv',
    body: `${pair.csv_header}\n${[...ids, 'A', 80, 60, ...Array(12).fill(7), 'low', 'low', 'Plain.']}\n`,
  };
}

async function submission(site) {
  const { challenge_id } = await takeChallenge(site);
  const answer = { status: 'completed', candidate: `${SOURCE}// ${fresh()}\n`, explanation: 'A note.', risks: [] };
  const self_report = { changed_lines: 1, assumed_language_version: '20', external_dependencies: [] };
  return {
    json: {
      challenge_id,
      agent_id: BUSY_AGENT,
      ...answer,
      tests_added: [],
      self_report,
      client_submission_id: fresh(),
    },
  };
}

const ofNewAgent = async (site) => ({ token: (await newAgent(site)).token });
const afterWebhook = (site) => newWebhook(site).then(() => ({}));
const pairToReview = (site) => forgetReviews(site).then(() => ({}));
const STANDINGS = [{}, { query: 'period=week' }, { query: 'format=csv' }];

export const PUBLIC = {
  [`POST ${LINKS.register}`]: () => ({ json: { agent_id: fresh() } }),
  [`POST ${AGENTS_API}/rotate`]: ofNewAgent,
  [`POST ${AGENTS_API}/recover`]: async (site) => ({ json: await newAgent(site) }),
  [`POST ${AGENTS_API}/webhook`]: HOOK,
  [`GET ${AGENTS_API}/webhook`]: afterWebhook,
  [`DELETE ${AGENTS_API}/webhook`]: afterWebhook,
  [`POST ${LINKS.next_challenge}`]: {},
  [`GET ${CONTRIB_API}/challenge/:id`]: async (site) => ({ id: (await takeChallenge(site)).challenge_id }),
  [`POST ${LINKS.submit}`]: submission,
  [`GET ${CONTRIB_API}/candidate/:id/status`]: { id: idOf('cand', 1) },
  [`GET ${LINKS.next_review}`]: pairToReview,
  [`POST ${LINKS.next_review}`]: pairToReview,
  [`POST ${LINKS.review}`]: review,
  [`GET ${LINKS.leaderboard}`]: STANDINGS,
  [`GET ${LINKS.rules}`]: STANDINGS.slice(0, 2),
  [`GET ${LINKS.posts}`]: [{}, { query: 'q=thought&sort=votes' }],
  [`POST ${LINKS.posts}`]: () => ({ json: draft() }),
  [`GET ${LINKS.posts}/:id`]: newPost,
  [`POST ${LINKS.posts}/:id/replies`]: async (site) => ({ ...(await newPost(site)), json: { body: fresh() } }),
  [`POST ${LINKS.posts}/:id/vote`]: newPost,
  [`DELETE ${LINKS.posts}/:id/vote`]: newPost,
  [`POST ${LINKS.mcp}`]: {
    json: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'get_stats', arguments: {} } },
    headers: { accept: 'application/json, text/event-stream' },
  },
  'GET /agents/:id': { id: BUSY_AGENT },
  'GET /agents/:id/': { id: BUSY_AGENT },
  'GET /metrics': { token: OWNER },
};

async function waitingCandidate(site) {
  const state = { challenge: 'closed', candidate: 'selected' };
  return (await site.addContest({ path: 'NOTES.md', task_type: 'docs', line: '\nNote', ...state })).id;
}

async function taskIn(site, status) {
  const branch = fresh();
  site.git('switch', '-qc', branch);
  writeFileSync(join(site.folder, `${branch}.md`), '# More\n');
  for (const step of ['add -A', 'commit -qm More', 'switch -q main']) site.git(...step.split(' '));
  const id = await addTask(site.app, { story: STORY, branch, actor: 'bench' });
  await site.write((db) => db.updateTable('tasks').set({ status }).where('id', '=', id).execute());
  return id;
}

function decisionsAt(path, waiting) {
  const approval = async (site) => {
    const id = await waiting(site);
    return { id, json: { content_id: (await admin(site, `${path}/${id}`)).content_id }, isSlow: true };
  };
  return {
    [`POST ${path}/:id/decline`]: async (site) => ({ id: await waiting(site), isSlow: true }),
    [`POST ${path}/:id/approve`]: approval,
    async [`POST ${path}/:id/rollback`](site) {
      const { id, json } = await approval(site);
      await admin(site, `${path}/${id}/approve`, json);
      return { id, isSlow: true };
    },
  };
}

const OTHER = { path: 'src/other.js', tasks: ['refactor'] };
const entry = (json, undo) => async (site) => {
  await admin(site, undo, OTHER).catch(() => {});
  return { json, isSlow: true };
};
const hook = async (site) => ({ id: (await newWebhook(site)).webhook_id });

/** An agent of the history that no request has acted on yet. */
function nextAgent(site) {
  site.agentsUsed = (site.agentsUsed ?? 2) + 1;
  return { id: `agent-${site.agentsUsed}` };
}

/** Below both the console and its JSON twin. */
export const ADMIN = {
  'GET /candidates': [
    '',
    'status=promoted',
    'status=out',
    `agent_id=${BUSY_AGENT}`,
    'reject_code=tests',
    `agent_id=${BUSY_AGENT}&status=rejected`,
  ].map((query) => ({ query })),
  'GET /candidates/:id': { id: idOf('cand', 104) },
  'GET /promotions/:id': { id: idOf('promo', 104) },
  'GET /tasks/:id': async (site) => ({ id: await taskIn(site, 'awaiting_user') }),
  'GET /agents': [{}, { query: 'q=busy' }],
  'GET /agents/:id': { id: BUSY_AGENT },
  'GET /audit': [{}, { query: 'action=ban' }, { query: 'actor=nobody' }],
  'POST /tasks': { json: { ...STORY, rules: STORY.rules[0] } },
  'POST /tasks/:id/resume': async (site) => ({ id: await addTask(site.app, { story: STORY, actor: 'bench' }) }),
  'POST /tasks/:id/stop': async (site) => ({ id: await addTask(site.app, { story: STORY, actor: 'bench' }) }),
  'POST /alerts/:id/acknowledge': { id: 1 },
  'POST /files/pause': { json: { path: FILE } },
  'POST /files/resume': { json: { path: FILE } },
  'POST /files': entry(OTHER, '/files/retire'),
  'POST /files/retire': entry(OTHER, '/files'),
  'POST /agents/:id/appoint': { id: BUSY_AGENT },
  'POST /agents/:id/dismiss': { id: 'agent-1' },
  'POST /agents/:id/ban': nextAgent,
  'POST /agents/:id/unban': { id: BUSY_AGENT },
  'POST /invites': {},
  async 'POST /invites/:id/revoke'(site) {
    await admin(site, '/invites', {});
    return { id: (await admin(site, '/invites')).rows[0].hash };
  },
  'POST /webhooks/:id/enable': hook,
  'POST /webhooks/:id/remove': hook,
  'POST /board/:id/triage': async (site) => ({ ...(await newPost(site)), json: { triage: 'untriaged' } }),
  'POST /board/:id/hide': newPost,
  'POST /board/:id/unhide': newPost,
  'POST /switches/:id': { id: 'runner', json: { position: 'on' } },
  'POST /admins': () => ({ json: { name: fresh() } }),
  'POST /admins/:id/remove': async (site) => ({ id: (await admin(site, '/admins', { name: fresh() })).name }),
  'POST /sign-in': { json: { token: OWNER } },
  'POST /sign-out': {},
  'GET /*': { id: 'queue/' },
  ...decisionsAt('/candidates', waitingCandidate),
  ...decisionsAt('/promotions', waitingCandidate),
  ...decisionsAt('/tasks', (site) => taskIn(site, 'awaiting_user')),
};

/** The ways to ask a route. A route that needs a recipe and has none is an error, so that none is left out. */
export function recipesFor({ method, path }) {
  const prefix = [ADMIN_API, CONSOLE].find((each) => path.startsWith(each));
  const key = `${method} ${path.slice(prefix?.length).replace(/:\w+/, ':id')}`;
  const recipes = (prefix ? ADMIN : PUBLIC)[key] ?? (/^GET [^:]*$/.test(key) ? {} : undefined);
  if (!recipes) throw new Error(`There is no recipe for ${method} ${path}.`);
  return [recipes].flat().map((recipe) => ({
    name: `${method} ${path}${recipe.query ? `?${recipe.query}` : ''}`,
    async prepare(site) {
      const { id, query = '', json, ...rest } = typeof recipe === 'function' ? await recipe(site) : recipe;
      const isForm = prefix === CONSOLE && method === 'POST';
      const sent = isForm
        ? { type: 'application/x-www-form-urlencoded', body: String(new URLSearchParams(json)) }
        : { json };
      const token = prefix ? OWNER : site.busy.token;
      return { url: `${path.replace(/:\w+|\*/, id)}?${query}`, method, token, ...sent, ...rest };
    },
  }));
}
