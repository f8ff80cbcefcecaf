import { join } from 'node:path';
import type { z } from 'zod';
import { openProbe, type Probe } from '../../sandbox/probe.ts';
import {
  type Bind,
  type Limits,
  PROBES_PATH,
  type RunOutcome,
  type RunSpec,
  type Sandbox,
} from '../../sandbox/sandbox.ts';
import { SluiceError } from '../../support/errors.ts';
import { PACKAGE_ROOT } from '../../support/package.ts';
import { tail } from '../../support/text.ts';
import { type Analysis, analysisSchema, type Invalid, type SourceText } from './analysis.ts';

type Launch = Omit<RunSpec, 'limits'>;

/** Shows a language's folder to a run, for the probes that are written in that language and so are not built. */
export const languageMount = (name: string): Bind => ({
  source: join(PACKAGE_ROOT, 'src/engine/languages', name),
  target: `${PROBES_PATH}/${name}`,
});

const LIMITS: Limits = { timeMs: 30_000, memoryMb: 1024, diskMb: 16, processes: 64, outputBytes: 64 * 1024 };

const LIMIT_NAMES = {
  time: `${LIMITS.timeMs / 1000} seconds`,
  memory: `${LIMITS.memoryMb} MB of memory`,
  disk: `${LIMITS.diskMb} MB of disk`,
  processes: `${LIMITS.processes} processes`,
  output: 'a 1 MB description',
};

function failure(outcome: RunOutcome): SluiceError {
  if (outcome.status === 'sandbox_failed') return new SluiceError(outcome.cause, { mend: outcome.mend });
  return new SluiceError('The parser does not run in the sandbox.', {
    mend: 'Run npm ci in Sluice, then sluice doctor.',
    detail: tail(outcome.output),
  });
}

/** A fresh probe that has answered once, so that what ends it next is the file's doing. */
async function startProven(sandbox: Sandbox, launch: Launch, question: SourceText, schema: z.ZodType): Promise<Probe> {
  const probe = openProbe(sandbox, { ...launch, limits: LIMITS });
  const reply = await probe.ask({ ...question, text: '' }, schema);
  if (reply.status === 'ended') throw failure(reply.outcome);
  return probe;
}

/** Asks about all files in one launch. A file that ends the probe is tried again alone, and is invalid if it does so again. */
export async function askEach<Answer>(
  questions: readonly SourceText[],
  schema: z.ZodType<Answer>,
  sandbox: Sandbox,
  launch: Launch,
): Promise<(Answer | Invalid)[]> {
  const answers: (Answer | Invalid)[] = [];
  let probe: Probe | undefined;
  try {
    for (const question of questions) {
      probe ??= openProbe(sandbox, { ...launch, limits: LIMITS });
      let reply = await probe.ask(question, schema);
      if (reply.status === 'ended') {
        probe = await startProven(sandbox, launch, question, schema);
        reply = await probe.ask(question, schema);
      }
      if (reply.status === 'answered') {
        answers.push(reply.answer);
        continue;
      }
      probe = undefined;
      const { outcome } = reply;
      if (outcome.status === 'sandbox_failed') throw failure(outcome);
      const message =
        outcome.status === 'limit'
          ? `Reading it takes more than ${LIMIT_NAMES[outcome.limit]}`
          : 'It crashes the parser, as very deep nesting does';
      answers.push({ status: 'invalid', message });
    }
  } finally {
    probe?.stop();
  }
  return answers;
}

export function analyseInProbe(sources: SourceText[], sandbox: Sandbox, launch: Launch): Promise<Analysis[]> {
  const questions = sources.map(({ path, text }) => ({ op: 'analyse', path, text }));
  return askEach(questions, analysisSchema, sandbox, launch);
}
