import type { Installation } from './toolchain.ts';

/** For a language that has no part in the command. */
export const NO_INSTALLATION: Installation = {
  inputs: [],
  before: [],
  after: [],
  env: {},
  access: async () => ({ env: {}, files: {}, secrets: [] }),
  diagnose: () => ({}),
};
