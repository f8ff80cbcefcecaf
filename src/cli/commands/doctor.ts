import { addBaseOptions, type BaseOptions } from '../base-options.ts';
import { defineCommand } from '../command.ts';

export const doctorCommand = addBaseOptions(
  defineCommand('doctor', {
    summary: 'Try the whole set-up, and say what to mend.',
    examples: ['sluice doctor', 'sluice doctor --config sluice.yaml'],
  }),
).action(async (options: BaseOptions) => (await import('../doctor/run.ts')).runDoctor(options));
