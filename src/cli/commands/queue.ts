import { type CommonOptions, defineCommand } from '../command.ts';

export const queueCommand = defineCommand('queue', {
  summary: 'List the candidates and tasks that wait for your decision.',
  examples: ['sluice queue'],
}).action(async (options: CommonOptions) => (await import('../decisions/queue.ts')).runQueue(options));
