import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { serve } from '../../../../../../probes/shared/serve.ts';
import type { CaseLine, HostAnswer, HostQuestion } from '../../../../results/case-lines.ts';

/** Answers each question by writing its version of the source and running tests on it. */
export function serveVersions(runTests: (question: HostQuestion) => Promise<CaseLine[]>): Promise<void> {
  const notesPath = process.env.SLUICE_NOTES ?? '';
  return serve(async (question: HostQuestion): Promise<HostAnswer> => {
    writeFileSync(question.path, question.text);
    rmSync(notesPath, { force: true });
    const cases = await runTests(question);
    const notes = existsSync(notesPath) ? [...new Set(readFileSync(notesPath, 'utf8').split('\n'))] : [];
    return { cases: cases.map(({ error: _, ...line }) => line), notes };
  });
}
