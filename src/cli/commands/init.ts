import { addBaseOptions, type BaseOptions } from '../base-options.ts';
import { defineCommand } from '../command.ts';

export const initCommand = addBaseOptions(
  defineCommand('init', {
    summary: 'Find the tested files, and write sluice.yaml.',
    examples: ['sluice init', "sluice init --base develop --test 'npx vitest run'"],
  }),
  { config: false },
).action(async (options: BaseOptions) => (await import('../init/run.ts')).runInit(options));
