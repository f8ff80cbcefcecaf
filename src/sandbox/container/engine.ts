import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { z } from 'zod';
import { SluiceError } from '../../support/errors.ts';
import { parseJson } from '../../support/json.ts';
import { oneLine } from '../../support/text.ts';
import type { ContainerChoice } from '../choice.ts';
import { findProgram } from '../find-program.ts';

export type EngineName = ContainerChoice['engine'];

const PATIENCE = { timeout: 60_000, killSignal: 'SIGKILL', encoding: 'utf8' } as const;

const MENDS: [symptom: RegExp, mend: string][] = [
  [
    /mounts denied|statfs .*no such file/i,
    "Share Sluice's folder and the repository with the engine's virtual machine.",
  ],
  [/permission denied.*(socket|\.sock)/i, 'Let this user use the engine, or use rootless Podman.'],
  [/cannot connect|failed to connect|unable to connect|daemon running/i, 'Start the engine.'],
  [/keep-id/, 'Install Podman 4.3 or later.'],
  [/cgroup/i, 'Give the engine cgroups v2, with the memory and pids controllers.'],
  [
    /EACCES|permission denied/i,
    "Let other users read Sluice's folder. Under SELinux, run `chcon -R -t container_file_t` on it and on the data folder.",
  ],
];

export const mendFor = (said: string): string | undefined => MENDS.find(([symptom]) => symptom.test(said))?.[1];

export function engineProgram(engine: EngineName): string {
  const path = findProgram(engine, process.env.PATH ?? '');
  if (path) return path;
  throw new SluiceError(`The sandbox needs ${engine}, which is not on PATH.`, {
    mend: 'Install it, or choose another with CONTRIB_RUNNER_ENGINE.',
  });
}

export function engineFailure(engine: EngineName, said: string, timeout: number = PATIENCE.timeout): SluiceError {
  const cause = oneLine(said, 400) || `it gave no answer in ${timeout / 1000} seconds`;
  return new SluiceError(`The sandbox cannot use ${engine}: ${cause.replace(/\.?$/, '.')}`, {
    mend: mendFor(said) ?? `Check that \`${engine} info\` works for this user.`,
  });
}

/** What the engine prints. Throws where it fails or does not answer. */
export async function askEngine(
  engine: EngineName,
  args: string[],
  timeout: number = PATIENCE.timeout,
): Promise<string> {
  const answer = promisify(execFile)(engineProgram(engine), args, { ...PATIENCE, timeout });
  const { stdout } = await answer.catch((error: { stderr?: string }) => {
    throw engineFailure(engine, error.stderr ?? '', timeout);
  });
  return stdout;
}

/** How an engine is set up, by its own account. */
export interface EngineFacts {
  isRootless: boolean;
  /** systemd gives a user only the memory and pids controllers unless it is told otherwise, and `--cpus` then fails. */
  hasCpuQuota: boolean;
}

const INFO: Record<EngineName, z.ZodType<EngineFacts>> = {
  docker: z
    .object({ SecurityOptions: z.array(z.string()).nullish(), CpuCfsQuota: z.boolean().optional() })
    .transform(({ SecurityOptions, CpuCfsQuota }) => ({
      isRootless: SecurityOptions?.includes('name=rootless') ?? false,
      hasCpuQuota: CpuCfsQuota !== false,
    })),
  podman: z
    .object({
      host: z.object({
        security: z.object({ rootless: z.boolean() }),
        cgroupControllers: z.array(z.string()).nullish(),
      }),
    })
    .transform(({ host }) => ({
      isRootless: host.security.rootless,
      hasCpuQuota: host.cgroupControllers?.includes('cpu') ?? false,
    })),
};

export async function describeEngine(engine: EngineName): Promise<EngineFacts> {
  const said = await askEngine(engine, ['info', '--format', '{{json .}}']);
  const facts = INFO[engine].safeParse(parseJson(said)).data;
  if (!facts) throw engineFailure(engine, said);
  return facts;
}

/** For the few facts that are needed where nothing can wait. Each is asked once. */
export function askEngineNow(engine: EngineName, args: string[]) {
  const { status, stdout, stderr } = spawnSync(engineProgram(engine), args, PATIENCE);
  return { status, stdout: stdout ?? '', stderr: stderr ?? '' };
}
