import { PROBES_PATH } from '../../../../../sandbox/sandbox.ts';
import { caseFrom, readCaseLines } from '../../../../results/case-lines.ts';
import { REPORT_PATH } from '../../../../results/command.ts';
import { type Runner, workersUpTo } from '../runner.ts';

export const mocha: Runner = {
  name: 'Mocha',
  program: /^(_?mocha|ts-mocha)$/,
  settingsFiles: /^(\.mocharc\.|test\/mocha\.opts$)/,
  dropped: {
    switches: /^(-[wbG]|--(watch|bail|growl|forbid-only))$/,
    withValue: /^(-[RO]|--(reporter(-options?)?|watch-(files|ignore|extensions)))$/,
  },
  reporting: (args, { says, majorOf }) => ({
    args: [
      ...args,
      // One word, or a settings file that reads the command line itself would take the reporter for a test file.
      `--reporter${(majorOf('mocha') ?? 6) >= 6 ? '=' : ' '}${PROBES_PATH}/mocha-reporter.cjs`,
      ...((majorOf('mocha') ?? 6) >= 4 ? ['--forbid-only'] : []),
      ...((majorOf('mocha') ?? 6) >= 6 ? ['--no-bail', '--no-watch'] : []),
      ...(says(/--parallel|\bparallel["']?: *true/) && !says(/\bjobs\b/) ? [`--jobs=${workersUpTo(4)}`] : []),
    ],
    // Mocha 1 passes no options to a reporter.
    env: [`SLUICE_REPORT=${REPORT_PATH}`],
  }),
  read({ report, code, output }) {
    if (report || code === 0) return readCaseLines('Mocha', report);
    // Mocha loads every file before it starts a reporter.
    const failure = caseFrom({
      titles: ['(Mocha ended without a report)'],
      status: 'failed',
      error: output.slice(-8000),
    });
    return { status: 'read', format: 'Mocha', cases: [failure] };
  },
};
