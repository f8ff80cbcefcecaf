import type { Plan } from '../../behaviour/catalogue.ts';
import { loadBoth } from '../../behaviour/examine.ts';
import { type Subject, type Versions, withHosts } from '../../behaviour/hosts.ts';
import { both } from '../../behaviour/pair.ts';
import { recordedCalls } from '../../behaviour/recordings.ts';
import { USUAL_ALLOWANCE } from '../../behaviour/referee.ts';
import { observationsIn } from '../../calls/protocol.ts';
import { toNumber, transform, type Value } from '../../calls/value.ts';
import { nameOfTarget } from '../behaviour/differences.ts';
import { markupIn, type Returned } from './markup-in.ts';

/** One call, and the markup that each version returns for it. */
export interface Sample {
  function: string;
  line?: number;
  call: string;
  isRecorded: boolean;
  before?: Returned;
  after?: Returned;
}

const SEARCH = { rounds: 6, cases: 50 };
const MAX_SAMPLES = { inAll: 40, ofOneFunction: 10 };

/** Signs that a generated call lacked something that the function needs. */
const FROM_WRONG_INPUT = /\bundefined\b|\bNaN\b|\[object |\bnull\b|\bNone\b/;

const isRecorded = ({ calls, targets }: Plan): boolean =>
  calls.every(
    ({ args }, index) =>
      args.length === 0 || targets[index]?.recorded.some((each) => JSON.stringify(each) === JSON.stringify(args)),
  );

/** An empty label or a stray bracket would be the input's fault and not the function's, so generated values are made plain. */
function tamed(plan: Plan): Plan {
  if (isRecorded(plan)) return plan;
  const seen = new Set<Value>();
  const tame = (value: Value): Value => {
    if (typeof value === 'string') {
      const word = /^\p{L}[\p{L}\d_-]{1,30}$/u.test(value) && !seen.has(value) ? value : `sample${seen.size}`;
      seen.add(word);
      return word;
    }
    const number = toNumber(value);
    return number === undefined || (Number.isInteger(number) && number >= 1 && number <= 100) ? value : 2;
  };
  return {
    ...plan,
    calls: plan.calls.map((call) => ({ ...call, args: call.args.map((arg) => transform(arg, tame)) })),
  };
}

/** The markup of the last call, returned or printed. */
function markupOf(outcome: string | undefined): Returned | undefined {
  const last = observationsIn(outcome)?.at(-1);
  return last?.ending === 'returned' ? (markupIn(last.value) ?? markupIn(last.printed ?? '')) : undefined;
}

/** Markup that differs only in its words and values is checked once. */
const shapeOf = (returned?: Returned): string =>
  [...new Set(returned?.html.match(/<[^<>]*>/g)?.map((tag) => tag.replace(/(?<!\b(?:type|role))="[^"]+"/g, '=')))].join(
    '',
  );

/** Calls both versions of a file as its tests do, and in other plain ways. Gives a cause where it cannot be called. */
export async function sampleMarkup(
  versions: Versions,
  subject: Subject,
  seed: number,
): Promise<Sample[] | { cause: string }> {
  const recordings = (await recordedCalls(versions, [subject])).get(subject.path) ?? new Map();
  return withHosts(versions, async (hosts) => {
    const loaded = await loadBoth(hosts, subject, recordings, { seed });
    if ('cause' in loaded) return loaded;
    const { sides, explorer, catalogue } = loaded;
    const samples = new Map<string, Sample>();

    for (let round = 0; round < SEARCH.rounds; round++) {
      const plans = explorer
        .next(SEARCH.cases)
        .map(tamed)
        .filter((plan) => isRecorded(plan) || catalogue.isExpected(plan));
      const ran = await both(sides, (side) => side.run(plans, USUAL_ALLOWANCE, true));
      explorer.learn(plans, ran);
      for (const [index, plan] of plans.entries()) {
        const [was, is, target] = [ran.before.outcomes[index], ran.after.outcomes[index], plan.targets.at(-1)];
        const [before, after] = [markupOf(was), markupOf(is)];
        if (!target || !was || !is || (!before && !after)) continue;
        const isKnown = isRecorded(plan) && (target.recorded.length > 0 || target.parameters.length === 0);
        if (!isKnown && FROM_WRONG_INPUT.test(`${before?.html ?? ''} ${after?.html ?? ''}`)) continue;
        const name = nameOfTarget(target, subject.path);
        const key = [name, shapeOf(before), shapeOf(after)].join('\0');
        const call = subject.language.calls.showCalls(plan.calls, name).join('; ');
        if (!samples.has(key))
          samples.set(key, { function: name, line: target.line, call, isRecorded: isKnown, before, after });
      }
      if (ran.before.stalls + ran.after.stalls > 0) break;
    }
    // What the change alters comes first, so that the caps never hide it behind what it leaves alone.
    const isSame = ({ before, after }: Sample) => Number(before?.html === after?.html);
    return [...samples.values()]
      .sort((a, b) => isSame(a) - isSame(b))
      .filter(
        (sample, index, all) =>
          all.slice(0, index).filter((each) => each.function === sample.function).length < MAX_SAMPLES.ofOneFunction,
      )
      .slice(0, MAX_SAMPLES.inAll);
  });
}
