import { languageOf } from '../languages/index.ts';
import { NOTES_PATH } from '../tests/load-markers.ts';
import { idOf, type TestCount } from '../tests/tally.ts';
import { coverageFrom, type Reach } from './coverage.ts';
import type { Attempt, Rig, Scope } from './rig.ts';
import type { Sample } from './sample.ts';
import { testFilesOf } from './warm.ts';

/** What the unmutated file does in one rig. */
export interface Control {
  text: string;
  durationMs: number;
  /** Tests that are red or flaky without a mutant, and so kill none. */
  ignored: Set<string>;
  /** Whether every test that was expected to pass did. */
  isFaithful: boolean;
  /** Absent for a sample without switches. */
  coverage?: Map<number, Reach>;
}

/** The file with its switches in it and one of them on; none is, for a negative number. */
export function switchedText({ path, switches }: Sample, active: number, isBounded = false): string | undefined {
  const switchOn = languageOf(path)?.mutation?.switchOn;
  return switches && switchOn && switches + switchOn({ active, isBounded, notesPath: NOTES_PATH });
}

export const idsOf = (attempt: Attempt, status: 'passed' | 'failed'): string[] =>
  attempt.status === 'finished' ? attempt.cases.filter((test) => test.status === status).map(idOf) : [];

/** Runs the tests with no mutant on. Undefined where no test passes. */
export async function runControl(
  rig: Rig,
  sample: Sample,
  { suite, only, expected }: Scope & { expected: readonly TestCount[] },
): Promise<Control | undefined> {
  async function runWith(active: number) {
    const text = switchedText(sample, active) ?? sample.text;
    const attempt = await rig.run({ text, stopsEarly: false, timeMs: suite.timeLimitMs });
    const passed = new Set(idsOf(attempt, 'passed'));
    if (attempt.status !== 'finished' || passed.size === 0) return undefined;
    const unsound = suite.facts.tests.filter(({ failed, flaky }) => failed > 0 || flaky);
    return {
      text,
      durationMs: attempt.durationMs,
      ignored: new Set([...idsOf(attempt, 'failed'), ...unsound.map(idOf)]),
      isFaithful: expected.every((test) => passed.has(idOf(test))),
      coverage: sample.switches ? coverageFrom(attempt.notes, active, only ?? testFilesOf(suite)) : undefined,
    };
  }

  const first = await runWith(-1);
  if (!first?.isFaithful || !rig.reusesProcess) return first;
  // A process that keeps the source loaded, or tests that cannot run twice in it, would hide every mutant.
  const second = await runWith(-2);
  const reachesTheSame = [...(first.coverage?.keys() ?? [])].every((id) => second?.coverage?.has(id));
  return second && { ...second, isFaithful: second.isFaithful && reachesTheSame };
}
