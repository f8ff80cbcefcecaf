import { z } from 'zod';
import type { Api } from './api.ts';
import type { Forge, Merge, MergeAnswer } from './forge.ts';
import { mergeBy, pullSchema, sharedCalls, stateOf } from './shared.ts';

const statuses = z
  .object({ statuses: z.array(z.object({ context: z.string(), state: z.string() })) })
  .transform((page) => page.statuses.map(({ context, state }) => ({ name: context, state: stateOf(state) })));

const checkRuns = z
  .object({ check_runs: z.array(z.object({ name: z.string(), conclusion: z.string().nullish() })) })
  .transform((page) =>
    page.check_runs.map(({ name, conclusion }) => ({ name, state: stateOf(conclusion ?? 'pending') })),
  );

const reference = z.object({ object: z.object({ sha: z.string() }) });

/**
 * Unlike GitHub's merge, this pins the base as well. GitHub marks the pull request as merged when its head reaches the base.
 * Undefined where it is refused, as on a protected branch.
 */
async function fastForward(api: Api, { commit, base }: Merge): Promise<MergeAnswer | undefined> {
  const path = `/git/refs/heads/${base.split('/').map(encodeURIComponent).join('/')}`;
  const { status, message, json } = await api.call('PATCH', path, { sha: commit, force: false });
  if (status === 200 && reference.safeParse(json).data?.object.sha === commit) return { status: 'merged', commit };
  // The base has moved, or may have: the next look at it tells where to.
  if (status >= 500 || /not a fast.forward/i.test(message))
    return { status: 'not_yet', why: message || `the forge answered ${status}` };
  return undefined;
}

export function github(api: Api, repo: string): Forge {
  return {
    ...sharedCalls(api, {
      isDuplicate: ({ status, message }) => status === 422 && message.includes('A pull request already exists'),
      async findOpen({ branch, base }) {
        const query = new URLSearchParams({ state: 'open', head: `${repo.split('/')[0]}:${branch}`, base });
        return (await api.list(`/pulls?${query}`, z.array(pullSchema)))[0]?.number;
      },
    }),
    // Actions report as check runs, which the combined status leaves out.
    checksOf: async (commit) => [
      ...(await api.list(`/commits/${commit}/status?per_page=100`, statuses)),
      ...(await api.list(`/commits/${commit}/check-runs?per_page=100`, checkRuns)),
    ],
    merge: async (number, merge) =>
      (await fastForward(api, merge)) ??
      mergeBy(['squash', 'rebase', 'merge'], (merge_method) => {
        const words = merge_method === 'squash' && { commit_title: merge.title, commit_message: merge.message };
        return api.call('PUT', `/pulls/${number}/merge`, { sha: merge.commit, merge_method, ...words });
      }),
  };
}
