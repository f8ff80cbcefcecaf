import type { z } from 'zod';
import { openProbe } from '../../sandbox/probe.ts';
import type { Limits, Sandbox } from '../../sandbox/sandbox.ts';
import { sha256 } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { seededRandom } from '../../support/random.ts';
import { tail } from '../../support/text.ts';
import type { Base } from '../base.ts';
import { languageOf } from '../languages/index.ts';
import type { SourceText } from '../languages/language.ts';
import { type Mutant, mutantsAnswerSchema, reformatAnswerSchema } from '../languages/mutation-support.ts';
import { traceKeyOf } from '../tests/trace.ts';

const LIMITS: Limits = { timeMs: 120_000, memoryMb: 1024, diskMb: 16, processes: 64, outputBytes: 64 * 1024 };

/** Undefined where the answer is too long to carry. */
type Ask = <Answer>(
  question: { op: string; chosen?: number[]; key?: string; text?: string },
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

/** Some mutants of one file of the base. A mutant's id is its place in `mutants`. */
export interface Sample {
  path: string;
  /** The incumbent, without a byte-order mark. */
  text: string;
  mutants: Mutant[];
  /** The file with all of them in it, each behind a switch; where the language can do that. */
  switches?: string;
}

/** The file's own text seeds the choice, so it stays the same until the file changes. */
export async function sampleOf(base: Base, path: string): Promise<Sample> {
  const text = new TextDecoder().decode(await base.tree.read(path));
  return withMutationProbe(await base.sandbox(), { path, text }, async (ask) => {
    const all = (await ask({ op: 'mutants' }, mutantsAnswerSchema))?.mutants;
    if (!all) throw new SluiceError(`The mutants of ${path} are too long to list.`, { mend: 'Split the file.' });
    const chosen = seededRandom(Number.parseInt(sha256(text).slice(0, 8), 16))
      .shuffled([...all.keys()])
      .slice(0, base.config.mutants)
      .sort((a, b) => a - b);
    const switches = languageOf(path)?.mutation?.switches
      ? await ask({ op: 'switches', chosen, key: traceKeyOf(path) }, reformatAnswerSchema)
      : undefined;
    return { path, text, mutants: chosen.flatMap((index) => all[index] ?? []), switches: switches?.text };
  });
}

export function mutatedText(text: string, { start, end, replacement }: Mutant): string {
  const bytes = Buffer.from(text);
  return bytes.toString('utf8', 0, start) + replacement + bytes.toString('utf8', end);
}
