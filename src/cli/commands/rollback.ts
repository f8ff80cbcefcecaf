import { type CommonOptions, defineCommand, SUBJECT_ID } from '../command.ts';

export const rollbackCommand = defineCommand('rollback', {
  summary: 'Take a change back from beta or production with a revert commit.',
  examples: ['sluice rollback cand_3f9a'],
})
  .argument(...SUBJECT_ID)
  .action(async (id: string, options: CommonOptions) =>
    (await import('../decisions/decide.ts')).runDecision('rollback', id, options),
  );
