import { type CommonOptions, defineCommand, SUBJECT_ID } from '../command.ts';

export const rollbackCommand = defineCommand('rollback', {
  summary: 'Take a change back from beta or production with a revert commit.',
  examples: ['sluice rollback cand_3f9a'],
})
  .argument(...SUBJECT_ID)
  .option('--settled', 'you have settled its conflict by hand: record the rollback and redeploy')
  .action(async (id: string, options: CommonOptions & { settled?: boolean }) =>
    (await import('../decisions/decide.ts')).runDecision('rollback', id, options),
  );
