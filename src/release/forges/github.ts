import { z } from 'zod';
import type { ForgeConfig } from '../../config/release-config.ts';
import { oneLine } from '../../support/text.ts';
import type { Api } from './api.ts';
import type { Forge, Merge, MergeAnswer } from './forge.ts';
import { githubChecks } from './github-checks.ts';
import { branchPath, readRules } from './github-rules.ts';
import { mergeBy, objectionIn, pullSchema, reviewer, sharedCalls } from './shared.ts';

const reference = z.object({ object: z.object({ sha: z.string() }) });

const reviews = z.array(z.object({ user: reviewer, state: z.string(), author_association: z.string() }));

/** Anybody may review a public repository. Where the rules count somebody else, `mergeable_state` says so. */
const INSIDERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const READY = ['clean', 'unstable', 'has_hooks'];
/** GitHub has not worked it out yet, or the base has moved. */
const UNSETTLED = ['unknown', 'behind', 'dirty'];

const REQUIRE_UP_TO_DATE =
  'Turn on "Require branches to be up to date before merging" in a ruleset that the token cannot bypass, or let the token push to the base.';

/** Whether a check that counts may be one that the token cannot see. */
type MissesChecks = (commit: string) => Promise<boolean>;

/** Protection does not bind an admin by default, so GitHub's refusal cannot be relied on: Sluice asks first. */
async function whyNotReady(api: Api, number: number, { commit, base, isRevert }: Merge, missesChecks: MissesChecks) {
  const objection = objectionIn(
    (await api.list(`/pulls/${number}/reviews?per_page=100`, reviews))
      .filter(
        ({ state, author_association }) => INSIDERS.includes(author_association) && !/COMMENTED|PENDING/.test(state),
      )
      .map(({ user, state }) => ({ reviewer: user, objects: state === 'CHANGES_REQUESTED' })),
  );
  if (objection) return objection;
  const { head, mergeable_state = 'unknown' } = (await api.call('GET', `/pulls/${number}`)).as(pullSchema);
  const state = head.sha === commit ? mergeable_state : 'unknown';
  if (state === 'unstable' && !isRevert && (await missesChecks(commit)))
    return { status: 'not_yet', why: 'GitHub says that a check which the token cannot see has not passed' } as const;
  if (READY.includes(state)) return undefined;
  if (UNSETTLED.includes(state)) return { status: 'not_yet', why: `GitHub gives its state as ${state}` } as const;
  if (state !== 'blocked')
    return { status: 'refused', why: `GitHub gives its state as ${oneLine(state, 40)}` } as const;
  if (isRevert && !(await readRules(api, base)).mayNeedReview) return undefined;
  return { status: 'refused', why: `the rules of ${base} block it, as for a required review or check` } as const;
}

/** Unlike GitHub's merge, this pins the base as well. GitHub marks the pull request as merged when its head reaches the base. */
async function fastForward(api: Api, { commit, base }: Merge): Promise<MergeAnswer> {
  const path = `/git/refs/heads/${branchPath(base)}`;
  const { status, message, json } = await api.call('PATCH', path, { sha: commit, force: false });
  if (status === 200 && reference.safeParse(json).data?.object.sha === commit) return { status: 'merged', commit };
  // The base has moved, or may have: the next look at it tells where to.
  const hasMoved = status >= 500 || /not a fast.forward/i.test(message);
  return { status: hasMoved ? 'not_yet' : 'refused', why: message || `the forge answered ${status}` };
}

async function mergePull(api: Api, number: number, merge: Merge, missesChecks: MissesChecks): Promise<MergeAnswer> {
  const hindrance = await whyNotReady(api, number, merge, missesChecks);
  if (hindrance) return hindrance;
  const answer = await fastForward(api, merge);
  if (answer.status !== 'refused') return answer;
  if (!merge.isRevert && !(await readRules(api, merge.base)).refusesBehind) {
    const why = `a fast-forward was refused (${answer.why}), and another merge could land on a base that was not tested`;
    return { status: 'refused', why, mend: REQUIRE_UP_TO_DATE };
  }
  return mergeBy(['squash', 'rebase', 'merge'], (merge_method) => {
    const words = merge_method === 'squash' && { commit_title: merge.title, commit_message: merge.message };
    return api.call('PUT', `/pulls/${number}/merge`, { sha: merge.commit, merge_method, ...words });
  });
}

export function github(api: Api, { repo, checks }: ForgeConfig): Forge {
  const checksOf = githubChecks(api);
  const everyCheckCounts = checks !== false && checks.length === 0;
  const missesChecks: MissesChecks = async (commit) =>
    everyCheckCounts && (await checksOf(commit)).hidden !== undefined;
  return {
    ...sharedCalls(api, {
      isDuplicate: ({ status, message }) => status === 422 && message.includes('A pull request already exists'),
      async findOpen({ branch, base }) {
        const query = new URLSearchParams({ state: 'open', head: `${repo.split('/')[0]}:${branch}`, base });
        return (await api.list(`/pulls?${query}`, z.array(pullSchema)))[0]?.number;
      },
    }),
    checksOf,
    async whyUnpinned(base) {
      const { isProtected, refusesBehind, needsSignature } = await readRules(api, base);
      if (!isProtected || refusesBehind) return undefined;
      const cause = needsSignature
        ? `${base} takes only signed commits, so it refuses a fast-forward`
        : `the protection of ${base} may refuse a fast-forward`;
      return { cause, mend: REQUIRE_UP_TO_DATE, isCertain: needsSignature };
    },
    merge: (number, merge) => mergePull(api, number, merge, missesChecks),
  };
}
