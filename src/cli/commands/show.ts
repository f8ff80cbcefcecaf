import { type CommonOptions, defineCommand, SUBJECT_ID } from '../command.ts';

export const showCommand = defineCommand('show', {
  summary: 'Show a candidate, task or promotion with its explanation, diff and evidence.',
  examples: ['sluice show cand_3f9a'],
})
  .argument(...SUBJECT_ID)
  .action(async (id: string, options: CommonOptions) => (await import('../decisions/show.ts')).runShow(id, options));
