import { type CommonOptions, defineCommand, SUBJECT_ID } from '../command.ts';

export const approveCommand = defineCommand('approve', {
  summary: "Verify a change on the base's tip and commit it there.",
  examples: ['sluice approve cand_3f9a', 'sluice approve cand_3f9a --production'],
})
  .argument(...SUBJECT_ID)
  .option('--production', 'move it from beta to production; without a beta, every approval does')
  .action(async (id: string, options: CommonOptions & { production?: boolean }) =>
    (await import('../decisions/decide.ts')).runDecision('approve', id, options),
  );
