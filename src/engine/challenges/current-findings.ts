import { oneLine } from '../../support/text.ts';
import { hitsOnBase } from '../scanners/listed.ts';
import { testFramework } from './test-extras.ts';
import type { ChallengeType, Extra } from './types.ts';

const MAX_FINDINGS = 200;

/** What is wrong with a file as it is, for a challenge's `task`. */
export function withFindings(problems: readonly { rule: string; message: string; line?: number }[], more = {}): Extra {
  const findings = problems.slice(0, MAX_FINDINGS).map(({ rule, message, line }) => ({ rule, message, line }));
  return { status: 'found', fields: { findings, findings_in_all: problems.length, ...more } };
}

export const frameworkAndFindings: NonNullable<ChallengeType['extra']> = async (base, file, progress) => {
  const framework = await testFramework(base, file, progress);
  if (framework.status === 'withheld') return framework;
  const hits = await hitsOnBase(base.config.secops.scanners, base, file.path);
  const faults = hits.filter(({ weight }) => weight === 'fault');
  return withFindings(
    faults.map((hit) => ({ ...hit, message: oneLine(hit.message, 400) })),
    framework.fields,
  );
};
