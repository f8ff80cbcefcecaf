import { z } from 'zod';
import type { Api } from './api.ts';
import type { Forge } from './forge.ts';
import { mergeBy, pullSchema, sharedCalls, stateOf } from './shared.ts';

const statuses = z
  .object({ statuses: z.array(z.object({ context: z.string(), state: z.string() })) })
  .transform((page) => page.statuses.map(({ context, state }) => ({ name: context, state: stateOf(state) })));

const checkRuns = z
  .object({ check_runs: z.array(z.object({ name: z.string(), conclusion: z.string().nullish() })) })
  .transform((page) =>
    page.check_runs.map(({ name, conclusion }) => ({ name, state: stateOf(conclusion ?? 'pending') })),
  );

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
    merge: (number, { commit, title, message }) =>
      mergeBy(['squash', 'rebase', 'merge'], (merge_method) => {
        const words = merge_method === 'squash' && { commit_title: title, commit_message: message };
        return api.call('PUT', `/pulls/${number}/merge`, { sha: commit, merge_method, ...words });
      }),
  };
}
