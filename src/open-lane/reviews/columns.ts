import { z } from 'zod';

export const CRITERIA = [
  'correctness',
  'security',
  'readability',
  'maintainability',
  'performance',
  'test_quality',
] as const;

export const MAX_REASON_LENGTH = 500;

const id = z.string().regex(/^\S+$/, 'must be the id exactly as it was handed out');

const wholeNumber = (max: number) =>
  z
    .string()
    .refine((text) => /^\d+$/.test(text) && +text >= 1 && +text <= max, `must be a whole number from 1 to ${max}`)
    .transform(Number);

const mark = wholeNumber(10);
const risk = z.enum(['low', 'medium', 'high'], 'must be low, medium or high, in lower case');

/** The columns of a review, in their order. */
export const reviewSchema = z.object({
  review_id: id,
  challenge_id: id,
  candidate_a: id,
  candidate_b: id,
  better: z.enum(['A', 'B', 'TIE'], 'must be A, B or TIE, in capitals'),
  score_a: wholeNumber(100),
  score_b: wholeNumber(100),
  correctness_a: mark,
  correctness_b: mark,
  security_a: mark,
  security_b: mark,
  readability_a: mark,
  readability_b: mark,
  maintainability_a: mark,
  maintainability_b: mark,
  performance_a: mark,
  performance_b: mark,
  test_quality_a: mark,
  test_quality_b: mark,
  regression_risk_a: risk,
  regression_risk_b: risk,
  reason: z
    .string()
    .regex(/\S/, 'must say why')
    .regex(/^[^\r\n\u0085\u2028\u2029]*$/, { error: 'must be one line', abort: true })
    .regex(/^[\t\P{Cc}]*$/u, 'must hold no control characters')
    .refine((text) => [...text].length <= MAX_REASON_LENGTH, `must be at most ${MAX_REASON_LENGTH} characters`),
});

export type Review = z.output<typeof reviewSchema>;

export const COLUMNS = reviewSchema.keyof().options;
export const CSV_HEADER = COLUMNS.join(',');

/** What is odd about a review that is accepted all the same. */
export function warningsFor({ better, score_a, score_b }: Review): string[] {
  const contradicts = (better === 'A' && score_a < score_b) || (better === 'B' && score_b < score_a);
  return contradicts ? [`better is ${better}, but score_a is ${score_a} and score_b is ${score_b}.`] : [];
}
