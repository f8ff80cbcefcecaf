import type { z } from 'zod';
import { openProbe } from '../../sandbox/probe.ts';
import type { Limits, Sandbox } from '../../sandbox/sandbox.ts';
import { SluiceError } from '../../support/errors.ts';
import { tail } from '../../support/text.ts';
import { languageOf } from '../languages/index.ts';
import type { SourceText } from '../languages/language.ts';
import { reformatAnswerSchema } from '../languages/mutation-support.ts';

const LIMITS: Limits = { timeMs: 120_000, memoryMb: 1024, diskMb: 16, processes: 64, outputBytes: 64 * 1024 };

/** Undefined where the answer is too long to carry. */
type Ask = <Answer>(
  question: { op: string; chosen?: number[]; text?: string },
  schema: z.ZodType<Answer>,
) => Promise<Answer | undefined>;

/** Lets `work` ask a language's mutation probe about one text. */
export async function withMutationProbe<T>(
  sandbox: Sandbox,
  source: SourceText,
  work: (ask: Ask) => Promise<T>,
): Promise<T> {
  const launch = languageOf(source.path)?.mutation?.probe();
  if (!launch) throw new SluiceError(`Sluice cannot make mutants of ${source.path}.`, { mend: 'Name a source file.' });
  const probe = openProbe(sandbox, { ...launch, limits: LIMITS });
  try {
    return await work(async (question, schema) => {
      const reply = await probe.ask({ ...source, ...question }, schema);
      if (reply.status === 'answered') return reply.answer;
      const { outcome } = reply;
      if (outcome.status === 'sandbox_failed') throw new SluiceError(outcome.cause, { mend: outcome.mend });
      if (outcome.status === 'limit' && outcome.limit === 'output') return undefined;
      throw new SluiceError(`${source.path} could not be rewritten in the sandbox.`, { detail: tail(outcome.output) });
    });
  } finally {
    probe.stop();
  }
}

/** The same program in other words; undefined for a file too long to rewrite. */
export async function reformatted(sandbox: Sandbox, source: SourceText): Promise<string | undefined> {
  return (await withMutationProbe(sandbox, source, (ask) => ask({ op: 'reformat' }, reformatAnswerSchema)))?.text;
}
