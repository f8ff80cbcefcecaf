import { readTap } from '../../../../results/tap.ts';
import { type Runner, workersUpTo } from '../runner.ts';

export const tap: Runner = {
  name: 'tap',
  program: /^tap( run)?$/,
  settingsFiles: /^\.taprc$/,
  dropped: {
    switches: /^(-[bwOJ]|-R\w+|--(no-)?(bail|watch|only|snapshot|100|cov|coverage|check-coverage|show-full-coverage))$/,
    withValue: /^(-R|--(reporter|coverage-report|branches|functions|lines|statements))$/,
  },
  reporting: (args, { says, majorOf }) => ({
    args: [
      ...['--reporter=tap', '--no-bail'],
      ...((majorOf('tap') ?? 18) >= 18 ? ['--disable-coverage', '--allow-empty-coverage'] : ['--no-coverage']),
      ...(says(/\bjobs\b|(^| )-j/) ? [] : [`--jobs=${workersUpTo(2)}`]),
      ...args,
    ],
  }),
  read: ({ stdout }) => readTap(stdout, 'subtest'),
};
