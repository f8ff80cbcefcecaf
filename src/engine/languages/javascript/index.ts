import { nodeProbe } from '../../../sandbox/probe.ts';
import { analyseInProbe } from '../ask-probe.ts';
import type { Language } from '../language.ts';
import { calls } from './calls.ts';
import { files } from './files.ts';
import { resolveImport } from './imports.ts';
import { mutation } from './mutation.ts';
import { toolchain } from './toolchain/index.ts';
import { SOURCE_FILE } from './toolchain/project.ts';

export const javascript: Language = {
  title: 'JavaScript',
  nameOf: (path) => (/\.([cm]?ts|tsx)$/.test(path) ? 'typescript' : 'javascript'),
  owns: (path) => SOURCE_FILE.test(path),
  analyse: (sources, { sandbox }) => analyseInProbe(sources, sandbox, nodeProbe('javascript', ['oxc-parser'])),
  resolveImport,
  hasPublicParameterNames: false,
  files,
  calls,
  mutation,
  toolchain,
};
