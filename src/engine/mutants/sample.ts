import { sha256 } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { seededRandom } from '../../support/random.ts';
import type { Base } from '../base.ts';
import { languageOf } from '../languages/index.ts';
import { type Mutant, mutantsAnswerSchema, reformatAnswerSchema } from '../languages/mutation-support.ts';
import { withMutationProbe } from './probe.ts';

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
    const switches =
      languageOf(path)?.mutation?.switchOn && (await ask({ op: 'switches', chosen }, reformatAnswerSchema));
    return { path, text, mutants: chosen.flatMap((index) => all[index] ?? []), switches: switches?.text };
  });
}

export function mutatedText(text: string, { start, end, replacement }: Mutant): string {
  const bytes = Buffer.from(text);
  return bytes.toString('utf8', 0, start) + replacement + bytes.toString('utf8', end);
}
