import { z } from 'zod';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';

const itemSchema = z.strictObject({
  message: z.string().min(1),
  file: z.string().optional(),
  line: z.int().min(1).optional(),
  /** Output of a run. */
  detail: z.string().optional(),
  /** What an owner lists under `waive`. */
  fingerprint: z.string().optional(),
  blocking: z.boolean(),
});

const rowSchema = z.strictObject({ rule: z.int().min(1), tests: z.array(z.string()) });

const verdictSchema = z
  .strictObject({
    gate: z.enum(['qa', 'secops']),
    verdict: z.enum(['approved', 'changes_requested']),
    task_id: z.string().min(1).optional(),
    pr_action_id: z.string().min(1).optional(),
    commit: z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/),
    summary: z.string().min(1),
    items: z.array(itemSchema),
    coverage_matrix: z.array(rowSchema).optional(),
  })
  .refine(
    ({ task_id, pr_action_id }) => (task_id === undefined) !== (pr_action_id === undefined),
    'Its subject must be exactly one of task_id and pr_action_id.',
  )
  .refine(
    ({ verdict, items }) => items.some(({ blocking }) => blocking) === (verdict === 'changes_requested'),
    'It must have a blocking item if it requests changes, and none if it approves.',
  );

export type Verdict = z.output<typeof verdictSchema>;
export type Item = z.output<typeof itemSchema>;
export type Matrix = z.output<typeof rowSchema>[];

/** What a gate says, before it is tied to a subject and a commit. */
export type Judgement = Omit<Verdict, 'task_id' | 'pr_action_id' | 'commit'>;

/** Every verdict passes through here before it is stored or broadcast. */
export function validVerdict(verdict: unknown): Verdict {
  const parsed = verdictSchema.safeParse(verdict);
  if (parsed.success) return parsed.data;
  throw new SluiceError(`A verdict is not valid: ${oneLine(z.prettifyError(parsed.error), 300)}`);
}
