import { readTap } from '../../../../results/tap.ts';
import type { Runner } from '../runner.ts';

/** With `CI` set, AVA keeps to two workers and writes no snapshots. */
export const ava: Runner = {
  name: 'AVA',
  program: /^ava$/,
  settingsFiles: /^ava\.config\./,
  dropped: { switches: /^(-[wutv]|--(watch|fail-fast|update-snapshots|tap|verbose))$/, withValue: /^--reporter$/ },
  reporting: (args, _, only) => ({ args: ['--tap', only?.stopsEarly ? '--fail-fast' : '--no-fail-fast', ...args] }),
  read({ stdout }) {
    const report = readTap(stdout, 'point');
    if (report.status !== 'read') return report;
    // AVA puts part of a file's path before a title, and which part depends on the other test files.
    const cases = report.cases.map((test) => ({ ...test, name: test.name.split(' › ').at(-1) ?? test.name }));
    return { ...report, cases };
  },
};
