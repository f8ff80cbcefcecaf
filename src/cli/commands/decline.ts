import { type CommonOptions, defineCommand, SUBJECT_ID } from '../command.ts';

export const declineCommand = defineCommand('decline', {
  summary: 'Turn a waiting candidate or task down, or give up a blocked task.',
  examples: ['sluice decline cand_3f9a --reason "Harder to read than what we have."'],
})
  .argument(...SUBJECT_ID)
  .option('--reason <text>', 'why; its author sees this')
  .action(async (id: string, options: CommonOptions & { reason?: string }) =>
    (await import('../decisions/decide.ts')).runDecision('decline', id, options),
  );
