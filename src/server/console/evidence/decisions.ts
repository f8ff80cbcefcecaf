import { z } from 'zod';
import { type ChangeDetails, decideChange, readChange } from '../../../admin/changes.ts';
import { Refusal } from '../../../open-lane/refusal.ts';
import { type Desk, defineAction, flag, found, optional, type Told, text } from '../define.ts';

export const openChange = async ({ release }: Desk, id: string) =>
  found(await readChange(release, id), 'candidate, task or promotion', id);

function briefOf({ id, promotion }: ChangeDetails) {
  return { subject_id: id, ...promotion, samples: undefined, alerts: undefined };
}

type Order = Parameters<typeof decideChange>;

/** Takes a step, and refuses with its reason unless it succeeded. */
async function decide(desk: Desk, step: Order[1], id: string, decision: Order[3]) {
  const outcome = await decideChange(desk.release, step, await openChange(desk, id), decision);
  const after = briefOf(await openChange(desk, id));
  if (outcome.status === 'done' || outcome.status === 'already_done') return after;
  const reason = outcome.status === 'refused' ? outcome.reason : (after.reason ?? 'The cause is not known.');
  throw new Refusal('not_done', reason, { details: after });
}

function tell({ status, commit }: ReturnType<typeof briefOf>): Told {
  const short = commit?.slice(0, 7);
  if (status === 'promoted') return { text: `Approved. It is on the base as ${short}.` };
  if (status === 'rolled_back') return { text: short ? `Rolled back by the commit ${short}.` : 'Rolled back.' };
  return { text: status === 'declined' ? 'Declined.' : 'Approved. It is in beta.' };
}

/** What an owner may decide about the change at `path`. */
export function decisionsAt(path: string) {
  const step = { role: 'owner', isSlow: true, tell } as const;
  return {
    approve: defineAction({
      ...step,
      path: `${path}/approve`,
      fields: {
        id: text,
        content_id: optional(text).pipe(z.string('must be that of the change as you read it')),
        production: flag,
      },
      run: (desk, { id, content_id, production }, actor) =>
        decide(desk, 'approve', id, { actor, production, shown: content_id }),
    }),
    decline: defineAction({
      ...step,
      path: `${path}/decline`,
      fields: { id: text, reason: optional(text) },
      run: (desk, { id, reason }, actor) => decide(desk, 'decline', id, { actor, reason }),
    }),
    rollback: defineAction({
      ...step,
      path: `${path}/rollback`,
      fields: { id: text },
      run: (desk, { id }, actor) => decide(desk, 'rollback', id, { actor }),
    }),
  };
}

export type Decisions = ReturnType<typeof decisionsAt>;
