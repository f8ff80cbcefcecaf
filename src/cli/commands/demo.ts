import { type CommonOptions, defineCommand, portNumber } from '../command.ts';

export interface DemoOptions extends CommonOptions {
  once?: boolean;
  port?: number;
}

export const demoCommand = defineCommand('demo', {
  summary: 'Judge good and bad candidates for a sample.',
  examples: ['sluice demo', 'sluice demo --once'],
})
  .option('--once', 'also promote and roll back the winner, then clean up and exit')
  .option('--port <n>', 'the port to try first (default: 8080, or a free one with --once)', portNumber)
  .action(async (options: DemoOptions) => (await import('../demo/run.ts')).runDemo(options));
