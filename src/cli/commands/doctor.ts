import { addBaseOptions, type BaseOptions } from '../base-options.ts';
import { defineCommand } from '../command.ts';

export const doctorCommand = addBaseOptions(
  defineCommand('doctor', {
    summary: "try the sandbox, the base's tests and the allowlist, and say what to mend",
    examples: ['sluice doctor', 'sluice doctor --config sluice.yaml'],
  }),
).action(async (options: BaseOptions) => (await import('../doctor/run.ts')).runDoctor(options));
