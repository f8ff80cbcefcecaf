import { RUN_USER } from '../run-user.ts';
import { type Bind, MB, MINIMAL_ENV } from '../sandbox.ts';
import type { EngineName } from './engine.ts';

export interface Confinement {
  memoryMb: number;
  processes: number;
  cpus?: number | undefined;
  network?: boolean;
  user?: string;
}

/** Podman would otherwise add writable folders without a cap, and the host's proxy settings. */
const OF_ENGINE = { docker: [], podman: ['--read-only-tmpfs=false', '--http-proxy=false'] };

/** The options of `run` that every container has. */
export function confine(engine: EngineName, { memoryMb, processes, cpus, network, user }: Confinement): string[] {
  const memory = String(Math.ceil(memoryMb) * MB);
  return [
    ...['--rm', '--pull', 'never', '--log-driver', 'none', '--no-healthcheck', '--stop-timeout', '0'],
    ...['--network', network ? 'host' : 'none', '--hostname', 'sluice', '--read-only', '--ulimit', 'core=0:0'],
    ...['--pids-limit', String(processes), '--memory', memory, '--memory-swap', memory],
    ...(cpus ? ['--cpus', String(cpus)] : []),
    ...['--security-opt', 'no-new-privileges', '--cap-drop', 'ALL', '--user', user ?? `${RUN_USER}:${RUN_USER}`],
    ...OF_ENGINE[engine],
  ];
}

/** The end of `run`. The image's variables go, and so do the proxy settings that Docker adds, which may hold passwords. */
export function shellIn(imageId: string, script: string, args: string[] = []): string[] {
  const variables = Object.entries(MINIMAL_ENV).map((pair) => pair.join('='));
  return ['--entrypoint', '/usr/bin/env', imageId, '-i', ...variables, '/bin/sh', '-c', script, 'sh', ...args];
}

/** Both engines read `--mount` as one record of CSV, so a path may hold commas, colons and quotes. */
export function bindOption({ source, target, writable }: Bind): string[] {
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...(writable ? [] : ['readonly'])];
  return ['--mount', fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',')];
}

export const tmpfsOption = (target: string, bytes: number): string[] => [
  '--tmpfs',
  `${target}:rw,exec,nosuid,nodev,size=${bytes},mode=1777`,
];
