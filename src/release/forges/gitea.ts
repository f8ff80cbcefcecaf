import { z } from 'zod';
import type { Api } from './api.ts';
import type { Forge } from './forge.ts';
import { mergeBy, objectionIn, pullSchema, reviewer, sharedCalls, stateOf } from './shared.ts';

const statuses = z.array(z.object({ id: z.int(), context: z.string(), status: z.string() }));

const reviews = z.array(
  z.object({ id: z.int(), user: reviewer, state: z.string(), official: z.boolean(), dismissed: z.boolean() }),
);

const repository = z.object({ allow_fast_forward_only_merge: z.boolean().optional() });

const ALLOW_FAST_FORWARD = 'Allow the merge style "Fast-forward only" in the settings of the repository.';

/** Gitea's protection binds an admin unless the merge is forced, but by default it lets a request for changes pass. */
async function objectionTo(api: Api, number: number) {
  const all = await api.list(`/pulls/${number}/reviews?limit=50`, reviews);
  return objectionIn(
    all
      .filter(({ state, official }) => official && ['APPROVED', 'REQUEST_CHANGES'].includes(state))
      .sort((a, b) => a.id - b.id)
      .map(({ user, state, dismissed }) => ({ reviewer: user, objects: state === 'REQUEST_CHANGES' && !dismissed })),
  );
}

export function gitea(api: Api): Forge {
  return {
    ...sharedCalls(api, {
      isDuplicate: ({ status }) => status === 409,
      async findOpen(draft) {
        const open = await api.list('/pulls?state=open&limit=50', z.array(pullSchema));
        // A fork may have a branch of the same name.
        const ours = open.filter(({ head, base }) => head.repo_id === base.repo_id);
        return ours.find(({ head, base }) => head.ref === draft.branch && base.ref === draft.base)?.number;
      },
    }),
    async checksOf(commit) {
      // The combined status is cut to one page, and has no link to the next.
      const all = await api.list(`/commits/${commit}/statuses?limit=50`, statuses);
      const latest = new Map(all.toSorted((a, b) => a.id - b.id).map(({ context, status }) => [context, status]));
      return { checks: [...latest].map(([name, status]) => ({ name, state: stateOf(status) })) };
    },
    async whyUnpinned() {
      if ((await api.call('GET', '')).as(repository).allow_fast_forward_only_merge) return undefined;
      return { cause: 'the repository allows no fast-forward', mend: ALLOW_FAST_FORWARD, isCertain: true };
    },
    async merge(number, { commit, title, message, isRevert }) {
      // Only a fast-forward pins the base as well: Gitea learns that a branch is outdated some time after the push.
      const methods = ['fast-forward-only', ...(isRevert ? ['rebase', 'squash', 'merge'] : [])];
      const attempt = (method: string) => {
        const words = method === 'squash' && { MergeTitleField: title, MergeMessageField: message };
        return api.call('POST', `/pulls/${number}/merge`, { Do: method, head_commit_id: commit, ...words });
      };
      return (await objectionTo(api, number)) ?? mergeBy(methods, attempt, ALLOW_FAST_FORWARD);
    },
  };
}
