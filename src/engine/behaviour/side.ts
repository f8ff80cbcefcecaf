import { z } from 'zod';
import type { Probe } from '../../sandbox/probe.ts';
import type { RunOutcome } from '../../sandbox/sandbox.ts';
import { SluiceError } from '../../support/errors.ts';
import { tail } from '../../support/text.ts';
import {
  type Allowance,
  type Callable,
  type Case,
  failureSchema,
  loadedSchema,
  type Observation,
  type Outline,
  outlineSchema,
  type Question,
  type Ran,
  ranSchema,
} from '../calls/protocol.ts';

/** Why a file cannot be examined, as the end of a sentence. */
export type Failure = z.infer<typeof failureSchema>;

export const isFailure = (answer: object): answer is Failure => 'failure' in answer;

/** One version of a file in its own sandbox. It is started again if a case brings it down. */
export interface Side extends Pick<Probe, 'usage'> {
  /** Asked before `load`, so that no code of the file can shape the answer. */
  outline(): Promise<Outline | Failure>;
  load(watched?: number[]): Promise<{ callables: Callable[] } | Failure>;
  run(cases: Case[], allowance: Allowance, alone?: boolean): Promise<Ran>;
  ask<Answer extends object>(
    question: Question,
    schema: z.ZodType<Answer>,
    withinMs?: number,
  ): Promise<Answer | Failure>;
  stop(): void;
}

const SETUP_MS = 30_000;
const HUNG = JSON.stringify([{ ending: 'hung', value: null } satisfies Observation]);

function causeOf(outcome: RunOutcome): string {
  if (outcome.status === 'sandbox_failed') throw new SluiceError(outcome.cause, { mend: outcome.mend });
  if (outcome.status === 'limit') return `it passes the limit on ${outcome.limit}`;
  return `it ends the process with ${outcome.code}: ${tail(outcome.output, 3)}`;
}

export function openSide(start: () => Probe, path: string): Side {
  let probe: Probe | undefined;
  /** What a new probe must be asked to be where the last one was. */
  const history: Question[] = [];

  async function askOnce<Answer extends object>(
    running: Probe,
    question: Question,
    schema: z.ZodType<Answer>,
    withinMs: number,
  ) {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, withinMs, undefined);
    });
    const reply = await Promise.race([running.ask(question, z.union([schema, failureSchema])), late]).finally(() =>
      clearTimeout(timer),
    );
    if (reply?.status === 'answered') return reply.answer;
    stop();
    return { failure: reply ? causeOf(reply.outcome) : 'it hangs' };
  }

  const ask: Side['ask'] = async (question, schema, withinMs = SETUP_MS) => {
    if (!probe) {
      const restarted = start();
      probe = restarted;
      for (const earlier of history) {
        const answer = await askOnce(restarted, earlier, z.looseObject({}), SETUP_MS);
        if (isFailure(answer)) return answer;
      }
    }
    return probe ? askOnce(probe, question, schema, withinMs) : { failure: 'it was stopped' };
  };

  async function setUp<Answer extends object>(question: Question, schema: z.ZodType<Answer>) {
    const answer = await ask(question, schema);
    history.push(question);
    return answer;
  }

  const run: Side['run'] = async (plans, allowance, alone) => {
    const cases = plans.map(({ calls, seed, trace }) => ({ calls, seed, trace }));
    const ran = await ask({ op: 'run', cases, allowance, alone }, ranSchema, SETUP_MS + 10 * allowance.ms);
    if (!isFailure(ran) && ran.outcomes.length === cases.length) return ran;
    const whole: Ran = {
      outcomes: [],
      trails: [],
      cut: [],
      discoveries: [],
      reached: [],
      offers: [],
      patterns: [],
      steps: 0,
      stalls: 1,
    };
    if (cases.length === 1) return { ...whole, outcomes: [HUNG] };

    // Which case brought it down is not known, so each is tried by itself until one does so again.
    for (const [index, single] of cases.entries()) {
      const part = whole.stalls > 1 ? undefined : await run([single], allowance, alone);
      whole.outcomes.push(part?.outcomes[0] ?? '');
      whole.trails.push(part?.trails[0] ?? []);
      if (!part) continue;
      if (part.cut.length > 0) whole.cut.push(index);
      whole.discoveries.push(...part.discoveries.map((discovery) => ({ ...discovery, index })));
      whole.reached.push(...part.reached);
      whole.offers.push(...part.offers);
      whole.stalls += part.stalls;
    }
    return whole;
  };

  function stop(): void {
    probe?.stop();
    probe = undefined;
  }

  return {
    outline: () => setUp({ op: 'outline', path }, outlineSchema),
    load: (watched) => setUp({ op: 'load', watched }, loadedSchema),
    run,
    ask,
    usage: () => probe?.usage(),
    stop,
  };
}
