import { execFileSync } from 'node:child_process';
import { onTestFinished, vi } from 'vitest';
import { commit, newFolder } from './repos.js';
import { listening } from './services.js';

const TOKEN = ['token', 'of', 'the', 'test'].join('-');
// A test may put a watched git on the PATH, which must not reach inside the forge's merge.
const env = { ...process.env };
const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
const IDENTITY = ['-c', 'user.name=Forge', '-c', 'user.email=forge@example.test'];

/**
 * From docs.github.com, "Permissions required for fine-grained personal access tokens". None can have the first:
 * "Managing your personal access tokens" lists calling the Checks API among what they cannot do.
 */
const NEEDS = [
  [/check-runs$/, 'checks=read'],
  [/\/status$/, 'statuses=read'],
  [/^GET \/actions/, 'actions=read'],
  [/\/protection$/, 'administration=read'],
  [/^(POST|PATCH) \/pulls/, 'pull_requests=write'],
  [/^(PUT \/pulls|PATCH \/git)/, 'contents=write'],
];

/**
 * A server that gives GitHub's documented answers for owner/site, in pages of two, over a real bare repository.
 * `intercept(call)` may act before a call, and answer in its place with `[status, body, headers]`.
 * The token is an admin's. `protection` is main's rule, if any: `{reviews, checks, strict, signed, enforceAdmins}`.
 * As on GitHub, it binds an admin only with `enforceAdmins`, while `mergeable_state` is the same for everybody.
 * With `permissions`, the token is a fine-grained one that has only those. `workflows(sha)` lists the runs of Actions.
 * With `isRuleset` it is a ruleset, which everybody may read. `reviews(pull)` lists a pull request's reviews.
 */
export async function localGitHub() {
  const bare = newFolder();
  git(bare, 'init', '-q', '--bare', '-b', 'main');
  const forge = { bare, token: TOKEN, pulls: [], calls: [], methods: ['squash'], intercept: () => {} };
  Object.assign(forge, { statuses: () => [], checkRuns: () => [], reviews: () => [], isAdmin: true });
  const workflowRuns = new Map();
  forge.workflows = () => [];
  const headOf = (pull) => pull.mergedHead ?? git(bare, 'rev-parse', pull.head.ref);
  const isBehind = (sha) => git(bare, 'rev-list', `${sha}..main`) !== '';
  const binds = () => Boolean(forge.protection && (!forge.isAdmin || forge.protection.enforceAdmins));

  /** The rule that a pull request does not meet, in GitHub's words. */
  function unmetBy(pull) {
    const { reviews = 0, checks = [], strict } = forge.protection ?? {};
    if (strict && checks.length > 0 && isBehind(headOf(pull)))
      return 'Head branch is out of date. Review and try the merge again.';
    const verdicts = forge
      .reviews(pull)
      .filter(({ state, author_association }) => state !== 'COMMENTED' && author_association !== 'NONE');
    const states = [...new Map(verdicts.map(({ user, state }) => [user.login, state])).values()];
    if (reviews > 0 && states.includes('CHANGES_REQUESTED')) return 'Changes have been requested.';
    if (states.filter((state) => state === 'APPROVED').length < reviews)
      return `At least ${reviews} approving review is required by reviewers with write access.`;
    const passes = (name) =>
      forge.statuses(headOf(pull)).some((each) => each.context === name && each.state === 'success');
    return checks.filter((name) => !passes(name)).map((name) => `Required status check "${name}" is expected.`)[0];
  }

  function stateOf(pull) {
    const unmet = unmetBy(pull);
    if (unmet) return unmet.includes('out of date') ? 'behind' : 'blocked';
    // GitHub's GraphQL reference, MergeStateStatus: UNSTABLE is "mergeable with non-passing commit status".
    return forge.checkRuns(headOf(pull)).some(({ conclusion }) => conclusion === 'failure') ? 'unstable' : 'clean';
  }

  /** The state is worked out in the background, so a new or closed pull request has none. */
  const shown = (pull, mergeable_state = pull.state === 'open' ? stateOf(pull) : 'unknown') => ({
    ...pull,
    mergeable_state,
    head: { ...pull.head, sha: headOf(pull) },
  });

  function rules(call, url) {
    const { reviews, checks = [], strict = false, signed = false, enforceAdmins, isRuleset } = forge.protection ?? {};
    if (call === 'GET /branches/main') return [200, { name: 'main', protected: Boolean(forge.protection) }];
    if (call === 'GET /rulesets/7') return [200, { id: 7, current_user_can_bypass: binds() ? 'never' : 'always' }];
    if (call === 'GET /rules/branches/main') {
      const required_status_checks = checks.map((context) => ({ context }));
      const all = [
        { type: 'deletion' },
        signed && { type: 'required_signatures' },
        reviews && { type: 'pull_request', parameters: { required_approving_review_count: reviews } },
        {
          type: 'required_status_checks',
          parameters: { required_status_checks, strict_required_status_checks_policy: strict },
        },
      ];
      return page(
        url,
        all.filter((rule) => isRuleset && rule).map((rule) => ({ ...rule, ruleset_id: 7 })),
      );
    }
    if (!forge.isAdmin) return [404, { message: 'Not Found' }];
    if (!forge.protection || isRuleset) return [404, { message: 'Branch not protected' }];
    return [
      200,
      {
        enforce_admins: { enabled: Boolean(enforceAdmins) },
        required_signatures: { enabled: signed },
        required_status_checks: { strict, contexts: checks },
        ...(reviews && { required_pull_request_reviews: { required_approving_review_count: reviews } }),
      },
    ];
  }

  function page(url, items, key) {
    const number = Number(url.searchParams.get('page') ?? 1);
    url.searchParams.set('page', number + 1);
    const some = items.slice(2 * number - 2, 2 * number);
    return [200, key ? { [key]: some } : some, items.length > 2 * number && { link: `<${url}>; rel="next"` }];
  }

  function open({ head, base, title, body }) {
    if (forge.pulls.some((pull) => pull.state === 'open' && pull.head.ref === head)) {
      const errors = [
        { resource: 'PullRequest', code: 'custom', message: `A pull request already exists for owner:${head}.` },
      ];
      return [422, { message: 'Validation Failed', errors }];
    }
    const number = forge.pulls.length + 1;
    const facts = { state: 'open', merged: false, merge_commit_sha: null, head: { ref: head }, base: { ref: base } };
    forge.pulls.push({ number, html_url: `${forge.url}/owner/site/pull/${number}`, title, body, ...facts });
    return [201, shown(forge.pulls.at(-1), 'unknown')];
  }

  /** As on GitHub, only the head is pinned: the base may have moved. Called directly, it overrides the rules. */
  forge.merge = (
    pull,
    { sha = headOf(pull), merge_method = 'squash', commit_title = pull.title, commit_message = '' } = {},
  ) => {
    if (pull.state !== 'open') return [405, { message: 'Pull Request is not mergeable' }];
    if (!forge.methods.includes(merge_method))
      return [405, { message: `${merge_method} merges are not allowed on this repository.` }];
    if (sha !== headOf(pull)) return [409, { message: 'Head branch was modified. Review and try the merge again.' }];
    const tree = git(bare, 'merge-tree', '--write-tree', 'main', sha);
    const parents = ['-p', 'main', ...(merge_method === 'merge' ? ['-p', sha] : [])];
    const made = git(bare, ...IDENTITY, 'commit-tree', ...parents, '-m', commit_title, '-m', commit_message, tree);
    git(bare, 'update-ref', 'refs/heads/main', made);
    Object.assign(pull, { state: 'closed', merged: true, merge_commit_sha: made, mergedHead: sha });
    return [200, { sha: made, merged: true }];
  };

  /** A pull request whose head reaches the base counts as merged. */
  forge.moveBase = ({ sha, force }) => {
    if (!force && isBehind(sha)) return [422, { message: 'Update is not a fast forward' }];
    const pulls = forge.pulls.filter((each) => each.state === 'open' && headOf(each) === sha);
    const unmet = pulls[0] ? unmetBy(pulls[0]) : 'Changes must be made through a pull request.';
    const refusal = binds() && (forge.protection.signed ? 'Commits must have verified signatures.' : unmet);
    if (refusal) return [422, { message: refusal }];
    git(bare, 'update-ref', 'refs/heads/main', sha);
    for (const pull of pulls)
      Object.assign(pull, { state: 'closed', merged: true, merge_commit_sha: sha, mergedHead: sha });
    return [200, { ref: 'refs/heads/main', object: { type: 'commit', sha } }];
  };

  /** Each job of a run is also a check run, in that run's suite. */
  function checkRunsOf(sha) {
    const ofActions = forge
      .workflows(sha)
      .flatMap(({ id, jobs }) => jobs.map((job) => ({ ...job, app: { id: 15368 }, check_suite: { id: id + 1000 } })));
    return [...forge.checkRuns(sha), ...ofActions.reverse()];
  }

  function actions(call, url) {
    if (call.endsWith('/jobs')) return page(url, workflowRuns.get(call.split('/')[3]), 'jobs');
    const runs = forge.workflows(url.searchParams.get('head_sha')).map(({ jobs, ...run }) => {
      workflowRuns.set(String(run.id), jobs);
      return { ...run, check_suite_id: run.id + 1000 };
    });
    return page(url, runs.reverse(), 'workflow_runs');
  }

  function answer(call, url, body) {
    const [, kind, id] = call.split('/');
    const [, needed] = NEEDS.find(([pattern]) => pattern.test(call)) ?? [];
    if (forge.permissions && needed && (needed === 'checks=read' || !forge.permissions.includes(needed))) {
      const message = 'Resource not accessible by personal access token';
      return [403, { message }, { 'x-accepted-github-permissions': needed }];
    }
    if (kind === 'actions') return actions(call, url);
    const pull = forge.pulls[id - 1];
    if (call === 'GET ') return [200, { permissions: { push: true, admin: forge.isAdmin } }];
    if (['branches', 'rules', 'rulesets'].includes(kind)) return rules(call, url);
    if (call === 'PATCH /git/refs/heads/main') return forge.moveBase(body);
    if (call === 'POST /pulls') return open(body);
    if (call === 'GET /pulls') {
      const wanted = ({ state, head }) => state === 'open' && `owner:${head.ref}` === url.searchParams.get('head');
      return page(
        url,
        forge.pulls.filter(wanted).map((each) => shown(each, 'unknown')),
      );
    }
    if (kind === 'commits') {
      return call.endsWith('/status')
        ? page(url, forge.statuses(id), 'statuses')
        : page(url, checkRunsOf(id), 'check_runs');
    }
    if (!pull) return [404, { message: 'Not Found' }];
    if (call.endsWith('/reviews')) return page(url, forge.reviews(pull));
    if (!call.startsWith('PUT')) return [200, shown(Object.assign(pull, body))];
    const refusal = binds() && pull.state === 'open' && unmetBy(pull);
    return refusal ? [405, { message: refusal }] : forge.merge(pull, body);
  }

  const server = await listening(async (request, response) => {
    const url = new URL(request.url, forge.url);
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || '{}');
    const call = `${request.method} ${url.pathname.replace('/repos/owner/site', '')}`;
    forge.calls.push(call);
    const { authorization } = request.headers;
    const refusal = authorization !== `Bearer ${TOKEN}` && [401, { message: `Bad credentials: ${authorization}` }];
    const [status, json, headers] = refusal || (await forge.intercept(call)) || answer(call, url, body);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
  });
  onTestFinished(server.close);
  vi.stubEnv('GITHUB_TOKEN', TOKEN);
  return Object.assign(forge, {
    url: server.url,
    config: (fields) => ({ kind: 'github', repo: 'owner/site', url: server.url, checks: false, ...fields }),
    subjects: () => git(bare, 'log', '--first-parent', '--format=%s', 'main').split('\n'),
    host(cwd) {
      git(cwd, 'remote', 'add', 'origin', bare);
      git(cwd, 'push', '-q', 'origin', 'main');
    },
    /** A person's commit, from a clone of their own. */
    push(files, branch = 'main') {
      const clone = newFolder();
      git(
        clone,
        'clone',
        '-q',
        '-c',
        'user.name=Person',
        '-c',
        'user.email=person@example.test',
        '-b',
        branch,
        bare,
        '.',
      );
      const made = commit(clone, files, 'Theirs');
      git(clone, 'push', '-q');
      return made;
    },
  });
}
