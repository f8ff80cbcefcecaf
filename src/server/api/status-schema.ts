import { z } from '@hono/zod-openapi';

const findingSchema = z.object({
  rule: z.string(),
  effect: z.string().describe('reject, flag, list or waived'),
  message: z.string(),
  mend: z.string().optional(),
  file: z.string().optional(),
  line: z.int().optional(),
  column: z.int().optional(),
  excerpt: z.string().optional(),
  fingerprint: z.string().optional(),
  test: z.string().optional(),
  function: z.string().optional(),
  turn: z.string().optional(),
  meant_by: z.string().optional(),
  waivable: z.boolean().optional(),
  detail: z.string().optional(),
});

const gateSchema = z.object({
  gate: z.string(),
  status: z.enum(['passed', 'failed', 'inconclusive', 'skipped', 'error']),
  summary: z.string(),
  file: z.string().optional(),
  findings: z.array(findingSchema),
  duration_ms: z.number().optional(),
  runs_code: z.boolean().optional(),
  evidence: z.record(z.string(), z.unknown()).optional(),
});

const scoreSchema = z.object({
  total: z.number().optional(),
  baseline: z.number(),
  engine_version: z.int(),
  parts: z.record(z.string(), z.object({ weight: z.number(), value: z.number(), reason: z.string() })),
});

const reportSchema = z.object({
  verdict: z.enum(['passed', 'rejected', 'inconclusive', 'error']),
  reject_code: z.string().nullable().describe('runner_error is no fault of the candidate, and costs no quota.'),
  origin: z.enum(['code', 'model', 'infra', 'policy']).nullable(),
  summary: z.string(),
  task_type: z.string(),
  base_commit: z.string(),
  files: z.array(z.string()),
  file_evidence: z
    .array(z.object({ file: z.string(), done: z.string(), enough: z.boolean(), note: z.string().optional() }))
    .optional(),
  seed: z.number(),
  gates: z.array(gateSchema),
  score: scoreSchema,
  notes: z.array(z.string()),
  duration_ms: z.number(),
});

export const statusSchema = z.object({
  candidate_id: z.string(),
  challenge_id: z.string(),
  status: z.string().describe('quarantined or validating until the gates end, then validated or rejected, and so on.'),
  reason: z.string().optional().describe('Why it is out, or was rolled back.'),
  purged_at: z.iso.datetime().optional().describe('Since when its contents and the results of its gates are gone.'),
  ...reportSchema.partial().shape,
});
