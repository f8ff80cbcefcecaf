import { survivingMutants } from '../mutants/survivors.ts';
import { testsPathFor } from '../tests/paths.ts';
import type { ChallengeType, Extra } from './types.ts';

type FindExtra = NonNullable<ChallengeType['extra']>;

const withheld = (reason: string): Extra => ({ status: 'withheld', reason });

/** What an author must know to write a test. */
export const testFramework: FindExtra = async (base, { path, test }, progress) => {
  const testsPath = await testsPathFor(base, path, 'new').catch(() => undefined);
  if (!testsPath) return withheld('the base has no test file beside which new tests could go');
  const { runner } = await base.suite({ command: test, progress });
  return { status: 'found', fields: { test_framework: runner ?? null } };
};

export const frameworkAndSurvivors: FindExtra = async (base, file, progress) => {
  const framework = await testFramework(base, file, progress);
  if (framework.status === 'withheld') return framework;
  const survivors = await survivingMutants(base, file.path, { testCommand: file.test, progress });
  if (survivors.length === 0) return withheld('no mutant of it survives the tests');
  const surviving_mutants = survivors.map(({ line, description, isCovered }) => ({
    line,
    description,
    covered: isCovered,
  }));
  return { status: 'found', fields: { ...framework.fields, surviving_mutants } };
};
