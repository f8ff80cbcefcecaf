import { type CommonOptions, defineCommand, wholeNumber } from '../command.ts';

export interface AlertsOptions extends CommonOptions {
  acknowledge?: number;
}

export const alertsCommand = defineCommand('alerts', {
  summary: 'List the open alerts about beta, deploys and rollbacks.',
  examples: ['sluice alerts', 'sluice alerts --acknowledge 3'],
})
  .option('--acknowledge <id>', 'close this alert first', wholeNumber(2 ** 31 - 1, 1))
  .action(async (options: AlertsOptions) => (await import('../decisions/alerts.ts')).runAlerts(options));
