import { nodeProbe } from '../../../sandbox/probe.ts';
import type { RunSpec } from '../../../sandbox/sandbox.ts';
import { languageMount } from '../ask-probe.ts';
import { requirePhp } from './toolchain/runtime.ts';

const GRAMMAR = ['@ast-grep/napi', '@ast-grep/lang-php', '@ast-grep/setup-lang'];

/** A probe that reads syntax trees in Node.js, and starts PHP for the rest. */
export function phpProbe(name: string): Pick<RunSpec, 'command' | 'mounts' | 'env'> {
  const { command, mounts = [], env } = nodeProbe(name, GRAMMAR);
  const runtime = requirePhp();
  return {
    command,
    mounts: [...mounts, ...runtime.mounts, languageMount('php')],
    env: { PATH: `${runtime.path}:${env?.PATH}` },
  };
}
