import { type CommonOptions, defineCommand } from '../command.ts';

export interface RunOptions extends CommonOptions {
  branch?: string;
  resume?: string;
}

export const runCommand = defineCommand('run', {
  summary: 'Take a task or a branch through Dev, QA and SecOps.',
  examples: [
    'sluice run task.yaml',
    'sluice run task.yaml --branch agent/validation',
    'sluice run --branch bump-ci',
    'sluice run --resume task_3f9a',
  ],
})
  .argument('[task]', 'a YAML file with a title, a description and rules')
  .option('--branch <name>', 'start at QA, from a copy of this branch; without a task, no model takes part')
  .option('--resume <id>', 're-enter the state in which a task was blocked or interrupted')
  .action(async (file: string | undefined, options: RunOptions) =>
    (await import('../tasks/run.ts')).runRun(file, options),
  );

export const stopCommand = defineCommand('stop', {
  summary: 'Stop a task that is running or queued, and keep its work.',
  examples: ['sluice stop task_3f9a'],
})
  .argument('<id>', "the task's id")
  .action(async (id: string, options: CommonOptions) => (await import('../tasks/run.ts')).runStop(id, options));
