import { REPORT_PATH } from '../../../../results/command.ts';
import { readJestJson } from '../../../../results/jest-json.ts';
import { type Runner, workersUpTo } from '../runner.ts';

const SETS_WORKERS = /(max|min)-?(workers|threads|forks)|file-?parallelism|single-?(thread|fork)|no-threads/i;

export const vitest: Runner = {
  name: 'Vitest',
  program: /^vitest( (run|watch|dev))?$/,
  settingsFiles: /^vite(st)?\.(config|workspace|projects)\./,
  dropped: {
    switches: /^(-w|-u|--(no-)?(run|watch|ui|open|update|coverage|allowOnly)|--coverage\.(enabled|all|clean))$/,
    withValue: /^--(reporters?|outputFile(\..*)?|coverage\..*|bail|changed)$/,
  },
  reporting: (args, { says }) => ({
    args: [
      ...args,
      ...['--run', '--reporter=dot', '--reporter=json', `--outputFile.json=${REPORT_PATH}`, '--no-coverage'],
      ...(says(/\bbail\b/) ? ['--bail=0'] : []),
    ],
    // Every major version names the option differently and refuses the others', but ignores a variable.
    env: says(SETS_WORKERS)
      ? []
      : [
          ...['THREADS', 'FORKS', 'WORKERS'].map((pool) => `VITEST_MAX_${pool}=${workersUpTo(2)}`),
          ...['THREADS', 'FORKS'].map((pool) => `VITEST_MIN_${pool}=1`),
        ],
  }),
  read: ({ report }) => readJestJson('Vitest', report),
};
