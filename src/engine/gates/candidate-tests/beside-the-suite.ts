import { someOf } from '../../../support/text.ts';
import { idOf, namedAs } from '../../tests/tally.ts';
import type { Finding, GateInput } from '../gate.ts';
import { interferenceFindings } from '../unit-tests/findings.ts';
import { tryFiles } from '../unit-tests/trial.ts';
import type { Outcome, SentTests } from './sent.ts';

/** What new tests do to the project's own test command, for a change that `unit_tests` does not see. */
export async function besideTheSuite({ signal }: GateInput, sent: SentTests, passing: Outcome): Promise<Finding[]> {
  const { suite, testFiles, paths } = sent;
  const { run, findings } = await tryFiles(suite, testFiles, { signal });
  if (run.status !== 'finished') return findings;
  const ran = new Set(namedAs(passing.cases, run.cases).map(idOf));
  const note: Finding = {
    rule: 'not_picked_up',
    weight: 'note',
    file: paths[0],
    message: `\`${suite.command}\` does not pick up ${someOf(paths)}, so Sluice named it to the runner.`,
    mend: 'Add it to that command.',
  };
  const isPickedUp = passing.cases.some((test) => ran.has(idOf(test)));
  return [...findings, ...interferenceFindings(run, suite, paths), ...(isPickedUp ? [] : [note])];
}
