import { treePathOf } from '../results/failure.ts';
import type { Selection } from './rig.ts';

/** What an unmutated run with switches tells about each mutant that it reached. */
export interface Reach {
  /** Undefined where it is not known which tests reach it. */
  selection?: Selection;
  /** Whether it is reached so often that a count cannot tell a hang. */
  isBusy: boolean;
}

/** Reads the notes that `MutationSupport.switchOn` describes, of a run in which `active` was on. */
export function coverageFrom(
  notes: readonly string[],
  active: number,
  testFiles: readonly string[],
): Map<number, Reach> {
  const places = new Map<number, { file?: string; test: number }[]>();
  for (const note of notes) {
    const [, on, id, test, file] = /^reached (-?\d+) (\d+) (-|\d+) (.*)/.exec(note) ?? [];
    if (Number(on) !== active) continue;
    places.set(Number(id), [...(places.get(Number(id)) ?? []), { file: treePathOf(file), test: Number(test) }]);
  }
  return new Map(
    Array.from(places, ([id, reached]) => {
      const isKnown = reached.every(({ file }) => file && testFiles.includes(file));
      const selection = testFiles.flatMap((file) => {
        const tests = reached.filter((each) => each.file === file).map(({ test }) => test);
        return tests.length === 0 ? [] : { file, tests: tests.some(Number.isNaN) ? undefined : tests };
      });
      return [id, { selection: isKnown ? selection : undefined, isBusy: notes.includes(`busy ${id}`) }];
    }),
  );
}
