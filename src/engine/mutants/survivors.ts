import { SluiceError } from '../../support/errors.ts';
import { plural } from '../../support/text.ts';
import type { Base } from '../base.ts';
import type { Mutant } from '../languages/mutation-support.ts';
import type { Progress } from '../progress.ts';
import type { Suite } from '../tests/suite.ts';
import { withHunt } from './hunt.ts';
import { mutatedText, type Sample, sampleOf } from './sample.ts';
import type { Fate } from './trial.ts';

/** What the base's tests make of a file's mutants. */
export interface Census {
  sample: Sample;
  fates: Fate[];
}

export interface Survivor extends Mutant {
  /** The whole file, with the mutant in it. */
  text: string;
  /** Whether any test runs the mutated code; true where that is not known. */
  isCovered: boolean;
}

const survives = (fate: Fate | undefined) => fate === 'survived' || fate === 'uncovered';

export const survivorIds = ({ fates }: Census): number[] => [...fates.keys()].filter((id) => survives(fates[id]));

async function takeCensus(base: Base, suite: Suite, path: string, progress?: Progress): Promise<Census> {
  const sample = await sampleOf(base, path);
  const ids = [...sample.mutants.keys()];
  if (ids.length === 0 || !suite.facts.loaded.includes(path)) return { sample, fates: ids.map(() => 'uncovered') };

  progress?.({ type: 'step', text: `Running the base's tests on ${plural(ids.length, 'mutant')} of ${path}` });
  const expected = suite.facts.tests.filter(({ passed, flaky }) => passed > 0 && !flaky);
  // Where the tests mind the switches, as one that measures the file does, each mutant is written out instead.
  for (const form of [...(sample.switches ? [sample] : []), { ...sample, switches: undefined }]) {
    const request = { suite, files: [], expected, isLenient: !form.switches };
    const fates = await withHunt(base, form, request, (hunt) => hunt.tryAll(ids));
    if (fates) return { sample: form, fates };
  }
  throw new SluiceError(`The base's tests no longer pass, so the mutants of ${path} cannot be judged.`, {
    mend: 'Run sluice doctor.',
  });
}

/** Taken once for each version of the base. */
export const censusOf = (base: Base, suite: Suite, path: string, progress?: Progress): Promise<Census> =>
  base.fact(['mutants', suite.key, path, base.config.mutants], () => takeCensus(base, suite, path, progress));

/** The mutants of a file that the base's tests do not kill. */
export async function survivingMutants(
  base: Base,
  path: string,
  { testCommand, progress }: { testCommand?: string; progress?: Progress } = {},
): Promise<Survivor[]> {
  const { sample, fates } = await censusOf(base, await base.suite({ command: testCommand, progress }), path, progress);
  return sample.mutants.flatMap((mutant, id) =>
    survives(fates[id])
      ? { ...mutant, text: mutatedText(sample.text, mutant), isCovered: fates[id] === 'survived' }
      : [],
  );
}
