import { readSettings, type Settings } from '../config/settings.ts';
import { SluiceError } from '../support/errors.ts';

const VARIABLES = ['CONTRIB_RUNNER_LEVEL', 'CONTRIB_RUNNER_ENGINE', 'CONTRIB_RUNNER_IMAGE'] as const;

export type SandboxSettings = Pick<Settings, (typeof VARIABLES)[number]>;

export interface ContainerChoice {
  engine: 'docker' | 'podman';
  image: string;
}

export type Choice = { engine: 'bubblewrap' } | { engine: 'runsc' } | ContainerChoice;

/** The variables of this process that choose the sandbox. */
export const sandboxVariables = () => Object.fromEntries(VARIABLES.map((name) => [name, process.env[name]]));

/** There is no falling back from one to another, so the level that is set is the level that runs. */
export function chooseSandbox(settings: SandboxSettings = readSettings(sandboxVariables())): Choice {
  const { CONTRIB_RUNNER_LEVEL: level, CONTRIB_RUNNER_IMAGE: image } = settings;
  if (level === 'L1') return { engine: 'bubblewrap' };
  const engine = settings.CONTRIB_RUNNER_ENGINE ?? (process.platform === 'linux' && !image ? 'runsc' : 'docker');
  if (engine === 'runsc') return { engine };
  if (image) return { engine, image };
  throw new SluiceError(`The sandbox runs in ${engine}, and CONTRIB_RUNNER_IMAGE is not set.`, {
    mend: `Set it to an image that has Node.js and your project's runtimes. For JavaScript: ${engine} pull node:22-bookworm, then CONTRIB_RUNNER_IMAGE=node:22-bookworm`,
  });
}
