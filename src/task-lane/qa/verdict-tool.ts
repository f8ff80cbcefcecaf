import { z } from 'zod';
import type { TestCase } from '../../engine/test-runners/test-runner.ts';
import { defineTool, type Tool } from '../../models/tools.ts';
import type { Item, Judgement } from '../verdict.ts';
import { gapsIn, mistakeIn } from './matrix.ts';

const words = z.string().trim().min(1).max(4000);

const itemSchema = z.object({
  message: words,
  file: z.string().max(1024).nullish(),
  line: z.int().min(0).nullish(),
  blocking: z.boolean().nullish().describe('False for a remark that needs no change.'),
});

const parameters = z.object({
  verdict: z.enum(['approved', 'changes_requested']),
  summary: words,
  items: z
    .array(z.preprocess((item) => (typeof item === 'string' ? { message: item } : item), itemSchema))
    .max(100)
    .default([]),
  coverage_matrix: z
    .array(z.object({ rule: z.int().min(1), tests: z.array(words).max(100) }))
    .max(200)
    .default([]),
});

/** Takes the model's verdict, and holds an approval against the tests that really ran. */
export function verdictTool(rules: readonly string[], cases: readonly TestCase[]): Tool<Judgement> {
  return defineTool({
    name: 'emit_qa_verdict',
    description: 'Gives your verdict, and ends your work.',
    parameters,
    closing: true,
    run({ verdict, summary, items: given, coverage_matrix }) {
      const approves = verdict === 'approved';
      const items = given.map(
        ({ message, file, line, blocking }): Item => ({
          message,
          file: file || undefined,
          line: line || undefined,
          blocking: blocking ?? !approves,
        }),
      );
      const blocks = items.some(({ blocking }) => blocking);
      const close = (result: Omit<Judgement, 'gate'>) =>
        ({ status: 'closed', result: { gate: 'qa', ...result } }) as const;
      if (!approves)
        return close({ verdict, summary, items: blocks ? items : [{ message: summary, blocking: true }, ...items] });

      const mistake = blocks
        ? 'An approval cannot have a blocking item. Request changes, or mark the item as not blocking.'
        : mistakeIn(coverage_matrix, rules, cases);
      if (mistake) return { status: 'error', output: mistake };
      const gaps = gapsIn(coverage_matrix, rules, cases);
      if (gaps.length === 0) return close({ verdict, summary, items, coverage_matrix });
      return close({
        verdict: 'changes_requested',
        summary: 'Not every rule has a test that passes.',
        items: [...gaps, ...items],
        coverage_matrix,
      });
    },
  });
}
