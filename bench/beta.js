// Seeded 48-hour windows with one look a minute, judged by Sluice and by the same thresholds with nothing more.
import { SCENARIOS, simulate } from './beta/windows.js';

export const title = 'The metrics window';

/** The rules were tuned on lower seeds. */
const FIRST_SEED = 100_000;

export async function run() {
  return SCENARIOS.map((scenario, index) => {
    const { isBad, hasTarget = true } = scenario;
    const windows = hasTarget ? 200 : 50;
    const results = Array.from({ length: windows }, (_, run) => simulate(scenario, FIRST_SEED + index * 1000 + run));
    const share = (holds) => results.filter(holds).length / windows;
    const percent = (value) => `${(value * 100).toFixed(1)}%`;
    const rolledBack = share(({ status }) => status === 'breach');
    const hours = results.flatMap(({ status, hours }) => (status === 'breach' ? hours : [])).sort((a, b) => a - b);
    const rest = isBad
      ? `median after ${hours[hours.length >> 1]?.toFixed(1)} h, ${percent(share(({ status }) => status === 'healthy'))} stable`
      : `${percent(share(({ status }) => status === 'undecided'))} left to a person`;
    return {
      measure: `${scenario.name} (${windows} windows)`,
      value: `${percent(rolledBack)} rolled back, ${rest}`,
      peer: `plain thresholds ${percent(share(({ plain }) => plain))}`,
      ...(hasTarget && {
        target: isBad ? 'at least 95%' : 'at most 5%',
        holds: isBad ? rolledBack >= 0.95 : rolledBack <= 0.05,
      }),
    };
  });
}
