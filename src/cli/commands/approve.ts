import { type CommonOptions, defineCommand } from '../command.ts';

export const approveCommand = defineCommand('approve', {
  summary: "Verify a candidate on the base's tip and commit it there.",
  examples: ['sluice approve cand_3f9a'],
})
  .argument('<id>', "a candidate's or promotion's id, or the start of one")
  .option('--production', 'send it to production, as every approval does where there is no beta')
  .action(async (id: string, options: CommonOptions) =>
    (await import('../decisions/decide.ts')).runApprove(id, options),
  );
