import { readCaseLines } from '../../../../results/case-lines.ts';
import { REPORT_PATH } from '../../../../results/command.ts';
import { environmentOf, picking, probePath, type Runner, workersUpTo } from '../runner.ts';

const SETS_WORKERS = /(max|min)-?(workers|threads|forks)|file-?parallelism|single-?(thread|fork)|no-threads/i;

export const vitest: Runner = {
  name: 'Vitest',
  program: /^vitest( (run|watch|dev))?$/,
  settingsFiles: /^vite(st)?\.(config|workspace|projects)\./,
  dropped: {
    switches: /^(-w|-u|--(no-)?(run|watch|ui|open|update|coverage|allowOnly)|--coverage\.(enabled|all|clean))$/,
    withValue: /^--(reporters?|outputFile(\..*)?|coverage\..*|bail|changed)$/,
  },
  probes: ['vitest-reporter', 'vitest-host'],
  reporting: (args, { says }, only) => ({
    args: [
      ...args,
      ...['--run', '--reporter=dot', `--reporter=${probePath('vitest-reporter')}`, '--no-coverage'],
      ...(only?.stopsEarly ? ['--bail=1'] : says(/\bbail\b/) ? ['--bail=0'] : []),
      ...picking('--testNamePattern', args, only, /^(-t|--testNamePattern)/),
    ],
    env: [
      ...[`SLUICE_REPORT=${REPORT_PATH}`, `SLUICE_REPORTER=${probePath('vitest-reporter')}`],
      // Every major version names the option differently and refuses the others', but ignores a variable.
      ...(says(SETS_WORKERS)
        ? []
        : [
            ...['THREADS', 'FORKS', 'WORKERS'].map((pool) => `VITEST_MAX_${pool}=${workersUpTo(2)}`),
            ...['THREADS', 'FORKS'].map((pool) => `VITEST_MIN_${pool}=1`),
          ]),
    ],
  }),
  read: ({ report }) => readCaseLines('Vitest', report),
  host: ({ serves, example }) => ({
    testFile: `${environmentOf(example)}
import { test, vi } from 'vitest';
const host = process.getBuiltinModule('module').createRequire('/')('${probePath('vitest-host')}');
const serve = () => host.serveFrom(vi.useRealTimers(), (path) => import(/* @vite-ignore */ path));
${serves === 'calls' ? "test('sluice host', serve, 0)" : 'await serve()'};`,
  }),
};
