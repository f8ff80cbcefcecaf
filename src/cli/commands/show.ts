import { type CommonOptions, defineCommand } from '../command.ts';

export const showCommand = defineCommand('show', {
  summary: 'Show a candidate, task or promotion with its explanation, diff and evidence.',
  examples: ['sluice show cand_3f9a'],
})
  .argument('<id>', "a candidate's, task's or promotion's id, or the start of one")
  .action(async (id: string, options: CommonOptions) => (await import('../decisions/show.ts')).runShow(id, options));
