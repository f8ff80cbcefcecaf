import { readFileSync, writeFileSync } from 'node:fs';
import { serve } from '../../../../../../probes/shared/serve.ts';
import type { CaseLine, HostAnswer, HostQuestion } from '../../../../results/case-lines.ts';
import { answerCalls, type Opener } from './calls.ts';

const { SLUICE_SERVES: serves, SLUICE_PIPES: pipes } = process.env;

export interface Hosting {
  /** Runs the tests of one file that the question asks for. */
  runFile?(file: string, question: HostQuestion): Promise<CaseLine[]>;
  /** Or all of them at once. */
  runAll?(question: HostQuestion): Promise<CaseLine[]>;
  open?: Opener;
}

/** Answers questions until the sandbox ends. Without the part that it was started for, it fails. */
export function serveHost({ runFile, runAll, open }: Hosting): Promise<void> {
  if (serves === 'calls' && open) return serve(answerCalls(open), pipes);

  async function runEach(question: HostQuestion): Promise<CaseLine[]> {
    const cases: CaseLine[] = [];
    for (const file of question.paths) {
      cases.push(...((await runFile?.(file, question)) ?? []));
      if (question.stopsEarly && cases.some(({ status }) => status === 'failed')) break;
    }
    return cases;
  }

  return serve(async (question: HostQuestion): Promise<HostAnswer> => {
    writeFileSync('/results/mutant', question.mutant);
    writeFileSync('/results/notes', '');
    const cases = await (runAll ?? runEach)(question);
    return { cases: cases.map(({ error: _, ...line }) => line), notes: readFileSync('/results/notes', 'utf8') };
  }, pipes);
}
