import { REPORT_PATH } from '../../../../results/command.ts';
import { readJestJson } from '../../../../results/jest-json.ts';
import { type Runner, without, workersUpTo } from '../runner.ts';

/** A share of the cores is no cap. */
const SETS_WORKERS = /run-?in-?band|(^| )-i( |$)|(max-?workers|(^| )-w)["']?[ =:]+["']?\d+\b(?!%)/i;

export const jest: Runner = {
  name: 'Jest',
  program: /^(jest|(react-scripts|react-app-rewired|craco|rescripts|tsdx|dts|kcd-scripts) test)$/,
  settingsFiles: /^jest\.config\./,
  dropped: {
    switches:
      /^(-[buof]|--(no-)?(watch(All|-all|man)?|bail|ci|json|coverage|collect-?[cC]overage|update-?[sS]napshot|only(Changed|Failures)|lastCommit|notify))$/,
    withValue: /^--(reporters|outputFile|coverage[A-Z-].*|collectCoverageFrom|changedSince|testResultsProcessor)$/,
  },
  reporting: (args, { says }) => {
    const capped = !says(SETS_WORKERS);
    return {
      args: [
        ...(capped ? without(args, { withValue: /^(-w|--max-?workers)$/i }) : args),
        ...['--ci', '--json', `--outputFile=${REPORT_PATH}`, '--reporters=default', '--coverage=false'],
        ...['--bail=0', '--watchAll=false', '--watchman=false'],
        ...(capped ? [`--maxWorkers=${workersUpTo(2)}`] : []),
      ],
    };
  },
  read: ({ report }) => readJestJson('Jest', report),
};
