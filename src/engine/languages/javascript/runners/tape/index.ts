import { readTap } from '../../../../results/tap.ts';
import type { Runner } from '../runner.ts';

export const tape: Runner = {
  name: 'tape',
  program: /^(tape|tape-es|babel-tape-runner|ts-tape)$/,
  dropped: { switches: /^--bail$/, withValue: /^--reporter$/ },
  reporting: (args) => ({ args, env: ['NODE_TAPE_NO_ONLY_TEST=1'] }),
  // An assertion's description may hold the values that it compared, so it is no name.
  read: ({ stdout }) => readTap(stdout, 'comment'),
};
