import { acknowledgeAlert, listAlerts } from '../../release/alerts.ts';
import { SluiceError } from '../../support/errors.ts';
import { administer } from '../administer.ts';
import type { AlertsOptions } from '../commands/alerts.ts';
import { sluiceHere } from '../invocation.ts';
import { mendLines, sections } from '../layout.ts';
import { printResult } from '../output.ts';
import { alertLines } from './stages.ts';

export async function runAlerts(options: AlertsOptions): Promise<void> {
  const { acknowledge } = options;
  const alerts = await administer(options, async ({ store }, actor) => {
    if (acknowledge && !(await acknowledgeAlert(store, acknowledge, actor))) {
      throw new SluiceError(`There is no alert ${acknowledge}.`, { mend: 'Give a number from `sluice alerts`.' });
    }
    return listAlerts(store, { open: true });
  });
  printResult(options, { alerts }, (look) =>
    alerts[0]
      ? sections(
          ...alerts.map((alert) => alertLines(alert, look)),
          mendLines(`To close one: ${sluiceHere(options)} alerts --acknowledge ${alerts[0].id}`, look, 0),
        )
      : 'No alert is open.',
  );
}
