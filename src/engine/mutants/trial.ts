import { SluiceError } from '../../support/errors.ts';
import { oncePerKey } from '../../support/once.ts';
import { type Control, idsOf, switchedText } from './control.ts';
import type { Attempt, Rig, Selection } from './rig.ts';
import { mutatedText, type Sample } from './sample.ts';

/** An `unjudged` mutant does not build, or its tests fail without it too. */
export type Fate = 'killed' | 'survived' | 'uncovered' | 'unjudged';

/** `edited` is the file as a person would have written the mutant, with no switch in it. */
export type TryMutant = (id: number, form?: 'switched' | 'edited') => Promise<Fate>;

const HANG = { factor: 3, slackMs: 1500 };

const limitAfter = (unmutatedMs: number) => Math.ceil(unmutatedMs * HANG.factor + HANG.slackMs);

/** A failure is a kill only if the same tests, in the same rig, pass without the mutant. */
export function trialsIn(rig: Rig, sample: Sample, control: Control, longestMs: number): TryMutant {
  const stopsEarly = control.ignored.size === 0;
  const fails = (attempt: Attempt) =>
    attempt.status !== 'finished' ||
    attempt.notes.includes('runaway') ||
    idsOf(attempt, 'failed').some((id) => !control.ignored.has(id));

  /** How long these tests now take without a mutant; undefined if they do not pass. */
  async function timeUnmutated(selection: Selection | undefined): Promise<number | undefined> {
    const attempt = await rig.run({ text: control.text, selection, stopsEarly, timeMs: longestMs });
    if (attempt.status === 'finished' && !fails(attempt) && idsOf(attempt, 'passed').length > 0)
      return attempt.durationMs;
    rig.reset();
    return undefined;
  }
  const knownTimes = oncePerKey<number | undefined>();

  async function tryOn(selection: Selection | undefined, text: string, proof: string | undefined): Promise<Fate> {
    for (let timeMs = limitAfter(control.durationMs); ; ) {
      const attempt = await rig.run({ text, selection, stopsEarly, timeMs });
      if (attempt.status === 'unbuilt') return 'unjudged';
      if (attempt.status === 'finished' && !fails(attempt)) {
        const hasRun = proof ? attempt.notes.some((note) => note.startsWith(proof)) : attempt.cases.length > 0;
        return hasRun || !selection ? 'survived' : 'unjudged';
      }
      // A hang is measured against a run under the load of this moment.
      const unmutatedMs = await (attempt.status === 'hung' || rig.reusesProcess
        ? timeUnmutated(selection)
        : knownTimes(JSON.stringify(selection ?? null), () => timeUnmutated(selection)));
      if (unmutatedMs === undefined) return 'unjudged';
      if (attempt.status !== 'hung' || limitAfter(unmutatedMs) - HANG.slackMs / 2 <= timeMs) return 'killed';
      timeMs = limitAfter(unmutatedMs);
    }
  }

  return async (id, form = 'switched') => {
    const mutant = sample.mutants[id];
    if (!mutant) throw new SluiceError(`${sample.path} has no mutant ${id}.`);
    const reach = control.coverage?.get(id);
    if (control.coverage && !reach) return 'uncovered';
    const switched = form === 'switched' ? switchedText(sample, id, !reach?.isBusy) : undefined;
    const text = switched ?? mutatedText(sample.text, mutant);
    const proof = switched && `reached ${id} `;
    // Tests that lean on the ones before them pass only all together.
    const fate = reach?.selection ? await tryOn(reach.selection, text, proof) : 'unjudged';
    return fate === 'unjudged' ? tryOn(undefined, text, proof) : fate;
  };
}
