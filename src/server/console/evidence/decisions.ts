import { z } from 'zod';
import { type ChangeDetails, readChange, subjectOf } from '../../../admin/changes.ts';
import { Refusal } from '../../../open-lane/refusal.ts';
import { decide, type Step } from '../../../release/decide.ts';
import { hasSucceeded } from '../../../release/decisions/record.ts';
import type { Decision } from '../../../release/release.ts';
import { type Desk, defineAction, flag, found, optional, type Told, text } from '../define.ts';

export const openChange = async ({ release }: Desk, id: string) =>
  found(await readChange(release, id), 'candidate, task or promotion', id);

function briefOf({ id, promotion }: ChangeDetails) {
  return { subject_id: id, ...promotion, samples: undefined, alerts: undefined };
}

const STAGES = ['nowhere', 'beta', 'production'] as const;

/** How far a change has been let out. */
export const stageOf = ({ promotion }: Pick<ChangeDetails, 'promotion'>): (typeof STAGES)[number] =>
  promotion?.status === 'promoted'
    ? 'production'
    : /^(deploying|beta|stable)$/.test(promotion?.status ?? '')
      ? 'beta'
      : 'nowhere';

const seenStage = optional(z.enum(STAGES));

/** A page that showed the change at an earlier stage must not undo an approval that its reader knows nothing of. */
async function requireNoFurther(desk: Desk, id: string, seen: (typeof STAGES)[number] | undefined): Promise<void> {
  const now = seen && stageOf(await openChange(desk, id));
  if (now && seen && STAGES.indexOf(now) > STAGES.indexOf(seen))
    throw new Refusal(
      'not_done',
      `It has been approved to ${now} since this page was shown. Look again, and then decide.`,
    );
}

/** Takes a step, and refuses with its reason unless it succeeded. */
async function take(desk: Desk, step: Step, id: string, decision: Decision) {
  const { release } = desk;
  const outcome = await decide(release, step, subjectOf(release, (await openChange(desk, id)).id), decision);
  const after = briefOf(await openChange(desk, id));
  if (hasSucceeded(outcome)) return after;
  throw new Refusal('not_done', outcome.reason ?? 'The cause is not known.', { details: after });
}

function tell({ status, commit }: ReturnType<typeof briefOf>): Told {
  const short = commit?.slice(0, 7);
  if (status === 'promoted') return { text: `Approved. It is on the base as ${short}.` };
  if (status === 'rolled_back') return { text: short ? `Rolled back by the commit ${short}.` : 'Rolled back.' };
  return { text: status === 'declined' ? 'Declined.' : 'Approved. It is in beta.' };
}

/** What an owner may decide about the change at `path`. */
export function decisionsAt(path: string) {
  const step = { role: 'owner', tell } as const;
  return {
    approve: defineAction({
      ...step,
      path: `${path}/approve`,
      fields: {
        id: text,
        content_id: optional(text).pipe(z.string('must be that of the change as you read it')),
        production: flag,
      },
      run: (desk, { id, content_id, production }, actor, onStored) =>
        take(desk, 'approve', id, { actor, production, shown: content_id, onStored }),
    }),
    decline: defineAction({
      ...step,
      path: `${path}/decline`,
      fields: { id: text, reason: optional(text), seen: seenStage },
      run: (desk, { id, reason, seen }, actor, onStored) =>
        requireNoFurther(desk, id, seen).then(() => take(desk, 'decline', id, { actor, reason, onStored })),
    }),
    rollback: defineAction({
      ...step,
      path: `${path}/rollback`,
      fields: { id: text, settled: flag, seen: seenStage },
      run: (desk, { id, settled, seen }, actor, onStored) =>
        requireNoFurther(desk, id, seen).then(() => take(desk, 'rollback', id, { actor, settled, onStored })),
    }),
  };
}

export type Decisions = ReturnType<typeof decisionsAt>;
