import { z } from 'zod';
import type { Api } from './api.ts';
import type { Forge } from './forge.ts';
import { mergeBy, pullSchema, sharedCalls, stateOf } from './shared.ts';

const statuses = z.array(z.object({ id: z.int(), context: z.string(), status: z.string() }));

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
      return [...latest].map(([name, status]) => ({ name, state: stateOf(status) }));
    },
    // A fast-forward pins the base as well, and lands the very commit that was tested.
    merge: (number, { commit, title, message }) =>
      mergeBy(['fast-forward-only', 'rebase', 'squash', 'merge'], (method) => {
        const words = method === 'squash' && { MergeTitleField: title, MergeMessageField: message };
        return api.call('POST', `/pulls/${number}/merge`, { Do: method, head_commit_id: commit, ...words });
      }),
  };
}
