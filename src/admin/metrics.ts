import { Counter, Gauge, type Metric, Registry } from 'prom-client';
import { readRunTimes } from '../open-lane/candidates/run-counts.ts';
import { IN_GATES } from '../open-lane/close-challenge.ts';
import { quotaBytes, storedBytes } from '../open-lane/retention/disk-quota.ts';
import { OUTBOXES } from '../store/outbox.ts';
import type { Store } from '../store/store.ts';
import { CANDIDATE_STATUSES } from '../store/tables/candidates.ts';
import { readTally, sumOf, type Tally } from '../store/tallies.ts';
import type { Deployment } from './deployment.ts';
import { SWITCHES, type SwitchName } from './switch-names.ts';
import { isOn } from './switches.ts';

const VERDICTS = ['passed', 'inconclusive', 'rejected', 'error'];

/** prom-client's own histogram holds only what this process has observed. */
async function runTimes(store: Store): Promise<Metric> {
  const { buckets, count, seconds } = await readRunTimes(store);
  const name = 'sluice_run_duration_seconds';
  const values = [
    ...buckets.map(({ seconds: bound, count: value }) => ({
      metricName: `${name}_bucket`,
      labels: { le: Number.isFinite(bound) ? bound : '+Inf' },
      value,
    })),
    { metricName: `${name}_sum`, value: seconds },
    { metricName: `${name}_count`, value: count },
  ];
  const metric = { name, help: "How long a try of a candidate's gates took.", type: 'histogram', values };
  return { name, get: async () => metric } as unknown as Metric;
}

/** All but the memory is read from the database, so every server gives the same figures. */
export async function readMetrics(deployment: Deployment): Promise<Registry> {
  const { store, settings } = deployment;
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, value: number) => new Gauge({ name, help, registers }).set(value);
  const series = (
    name: string,
    help: string,
    label: string,
    tally: Tally,
    keys: readonly string[] = [...tally.keys()],
  ) => {
    const metric = new (name.endsWith('_total') ? Counter : Gauge)({ name, help, labelNames: [label], registers });
    for (const key of keys) metric.inc({ [label]: key }, sumOf(tally, [key]));
  };

  const statuses = await readTally(store, 'status');
  gauge('sluice_queue_depth', 'Candidates that the gates have not judged yet.', sumOf(statuses, IN_GATES));
  series('sluice_candidates', 'Stored candidates.', 'status', statuses, CANDIDATE_STATUSES);
  series('sluice_verdicts_total', "Tries of candidates' gates.", 'verdict', await readTally(store, 'runs'), VERDICTS);
  series('sluice_rejections_total', 'Rejected candidates.', 'reject_code', await readTally(store, 'reject_code'));
  registry.registerMetric(await runTimes(store));
  gauge('sluice_stored_bytes', 'What counts against the disk quota.', await storedBytes(store));
  gauge('sluice_disk_quota_bytes', 'The disk quota.', quotaBytes(settings));

  let deliveries = 0;
  for (const queue of Object.values(OUTBOXES)) deliveries += await store.jobs.count(queue);
  gauge('sluice_webhook_backlog', 'Events that wait to be delivered to a webhook.', deliveries);
  const positions: Tally = new Map();
  for (const name of Object.keys(SWITCHES) as SwitchName[]) positions.set(name, Number(await isOn(deployment, name)));
  series('sluice_switch_on', 'Whether a switch is on.', 'name', positions);
  gauge('process_resident_memory_bytes', 'The memory of this process.', process.memoryUsage.rss());
  return registry;
}
