import { posix } from 'node:path';
import { plural, someOf } from '../../../support/text.ts';
import { languageOf } from '../../languages/index.ts';
import { newKills, survivorIds, triedMutantsOf } from '../../mutants/survivors.ts';
import { tally } from '../../tests/tally.ts';
import { readInBatches } from '../../workspace/write-tree.ts';
import type { Finding, GateInput, GateOutcome } from '../gate.ts';
import type { Outcome, SentTests } from './sent.ts';
import { isSource } from './soundness.ts';

const MAX_SUBJECTS = 5;

/** Of the source files that the tests load, those that they are named after, or else all. */
async function likelySubjects(sent: SentTests): Promise<string[]> {
  const loaded = (await sent.loadedSources()).filter((path) => languageOf(path)?.mutation);
  const named = loaded.filter((path) =>
    sent.paths.some((test) => posix.basename(test).includes(posix.parse(path).name)),
  );
  return (named.length > 0 ? named : loaded).slice(0, MAX_SUBJECTS);
}

/** The base's version of the files that the tests are for: the one named, or else those that they load. */
export async function subjectsOf({ base, subject }: GateInput, sent: SentTests) {
  const { machine } = await base.workspace();
  const files = [];
  for await (const batch of readInBatches(machine.repo, base.tree, subject ? [subject] : await likelySubjects(sent)))
    files.push(...batch.map(({ path, ...after }) => ({ path, after })).filter(isSource));
  return files;
}

/** Tries the tests sent on the mutants of `paths` that the base's tests miss. */
export async function measureKills(
  { base, progress }: GateInput,
  { suite, testFiles, only }: SentTests,
  passing: Outcome,
  paths: readonly string[],
): Promise<GateOutcome & { evidence: { newly_killed: number; survivors_before: number } }> {
  const expected = tally(passing.cases).filter(({ passed }) => passed > 0);
  const findings: Finding[] = [];
  let survivors = 0;
  for (const file of paths) {
    const tried = await triedMutantsOf(base, suite, file, progress);
    const count = survivorIds(tried).length;
    survivors += count;
    progress({ type: 'step', text: `Running the new tests on ${plural(count, 'surviving mutant')} of ${file}` });
    for (const { line, description } of await newKills(tried, { suite, files: testFiles, only, expected })) {
      findings.push({ rule: 'newly_killed', weight: 'note', file, line, message: `Newly killed: ${description}.` });
    }
  }
  return {
    summary: `the new tests kill ${findings.length} of ${plural(survivors, 'mutant')} that the base's tests miss`,
    findings,
    evidence: { newly_killed: findings.length, survivors_before: survivors },
  };
}

export function killsNothing({ paths }: SentTests, subjects: readonly string[], survivors: number): Finding {
  const shared = { rule: 'kills_nothing', weight: 'fault', file: paths[0] } as const;
  if (subjects.length === 0) return { ...shared, message: 'The new tests load no source file of the base.' };
  if (survivors === 0) {
    const message = `No mutant of ${someOf(subjects)} survives the base's tests, so the new ones can add nothing.`;
    return { ...shared, message, mend: 'Test another file, or raise `mutants` in sluice.yaml.' };
  }
  const message = `The new tests kill none of the ${plural(survivors, 'mutant')} of ${someOf(subjects)} that the base's tests miss.`;
  return { ...shared, message, mend: 'Assert on results that no test checks yet.' };
}
