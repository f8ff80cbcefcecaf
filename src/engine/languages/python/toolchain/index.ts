import { SYSTEM_PATH } from '../../../../sandbox/sandbox.ts';
import { languageMount } from '../../ask-probe.ts';
import type { Toolchain } from '../../toolchain.ts';
import { findInterpreter, interpreter } from '../interpreter.ts';
import { testCommand } from '../pytest/command.ts';
import { detect } from './detect.ts';
import { ENVIRONMENT, installation } from './installation.ts';
import { readProject, SOURCE_FILE } from './project.ts';

const PROGRAM = /\bpython[\d.]*(?: +-[^m]\S*)* +(?:\.\/)?(\S+\.py)\b/g;

export const toolchain: Toolchain = {
  appliesTo: ({ entries }) => [...entries.keys()].some((path) => SOURCE_FILE.test(path)),
  detect: async (tree) => detect(await readProject(tree)),
  testCommand: async (command, tree) => testCommand(command, await readProject(tree)),
  installation: async (command, tree) => installation(command, await readProject(tree)),
  programsIn: (script) => Array.from(script.matchAll(PROGRAM), ([, path = '']) => path),
  describeRuntime: async () => `Python ${interpreter().version}`,
  async runtime() {
    const { id = 'no python', mounts = [], path = SYSTEM_PATH } = findInterpreter() ?? {};
    return {
      id,
      mounts: [...mounts, languageMount('python')],
      path: `${ENVIRONMENT}/bin:${path}`,
      env: { PYTHONHASHSEED: '0', PYTHONDONTWRITEBYTECODE: '1', PYTHONNOUSERSITE: '1' },
    };
  },
};
