import { type CommonOptions, defineCommand } from '../command.ts';

export const rollbackCommand = defineCommand('rollback', {
  summary: 'Take a change back from beta or production with a revert commit.',
  examples: ['sluice rollback cand_3f9a'],
})
  .argument('<id>', "a candidate's, task's or promotion's id, or the start of one")
  .action(async (id: string, options: CommonOptions) =>
    (await import('../decisions/decide.ts')).runRollback(id, options),
  );
