import { z } from 'zod';
import { orAbsent } from './fields.ts';

const count = (min: number, max: number, fallback: number) => orAbsent(z.int().min(min).max(max).default(fallback));

const limits = z.strictObject({
  max_corrections: count(0, 100, 3).describe('How often QA and SecOps together may send a task back to Dev.'),
  max_turns: count(1, 1000, 40).describe("A model's replies in one stay with Dev or QA."),
  token_budget: count(1, 1_000_000_000, 500_000).describe('Tokens for Dev and QA over a whole task.'),
});

export const laneSchema = orAbsent(limits.default(limits.parse({})));
