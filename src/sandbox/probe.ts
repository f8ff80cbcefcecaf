import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { SluiceError } from '../support/errors.ts';
import { parseJson } from '../support/json.ts';
import { PACKAGE_ROOT } from '../support/package.ts';
import { packageMounts } from './native-packages.ts';
import { nodeRuntime } from './node-runtime.ts';
import { type Bind, PROBES_PATH, type RunOutcome, type RunSpec, type Sandbox, type Session } from './sandbox.ts';

export type ProbeReply<Answer> = { status: 'answered'; answer: Answer } | { status: 'ended'; outcome: RunOutcome };

/** A program in the sandbox that answers each JSON line on its stdin with one JSON line on descriptor 3. */
export interface Probe extends Pick<Session, 'usage'> {
  /** One question at a time. A reply that is too long or does not fit `schema` ends the probe, as the limit `output`. */
  ask<Answer>(question: unknown, schema: z.ZodType<Answer>): Promise<ProbeReply<Answer>>;
  stop(): void;
}

const MAX_REPLY_BYTES = 1024 * 1024;
/** A reply spends several levels on each level of the value or type that it describes. */
const MAX_REPLY_NESTING = 512;

export function openProbe(sandbox: Sandbox, spec: RunSpec, maxReplyBytes = MAX_REPLY_BYTES): Probe {
  const session = sandbox.open(spec);
  const chunks: AsyncIterator<Buffer> = session.replies[Symbol.asyncIterator]();
  const stop = () => {
    chunks.return?.().catch(() => 'The outcome says how it ended.');
    session.stop();
  };

  async function ask<Answer>(question: unknown, schema: z.ZodType<Answer>): Promise<ProbeReply<Answer>> {
    session.stdin.write(`${JSON.stringify(question)}\n`);
    const line: Buffer[] = [];
    let bytes = 0;
    while (line.at(-1)?.at(-1) !== 0x0a && bytes <= maxReplyBytes) {
      const next = await chunks.next().catch(() => undefined);
      if (!next || next.done) return { status: 'ended', outcome: await session.outcome };
      line.push(next.value);
      bytes += next.value.length;
    }
    const parsed =
      bytes > maxReplyBytes
        ? undefined
        : schema.safeParse(parseJson(Buffer.concat(line).toString(), MAX_REPLY_NESTING));
    if (parsed?.success) return { status: 'answered', answer: parsed.data };
    stop();
    return {
      status: 'ended',
      outcome: { status: 'limit', limit: 'output', output: 'The reply was too long or malformed.' },
    };
  }

  return { ask, usage: session.usage, stop };
}

/** Shows a probe for Node.js to a run, as the one file that it is built into. Its path there is the mount's target. */
export function probeMount(name: string): Bind {
  const source = join(PACKAGE_ROOT, 'dist/probes', `${name}.cjs`);
  if (!existsSync(source))
    throw new SluiceError(`Sluice's ${name} probe is not built.`, { mend: 'Run npm ci in Sluice.' });
  // Runners leave what lies in such a folder to Node.js.
  return { source, target: `${PROBES_PATH}/node_modules/${name}.cjs` };
}

/** Runs a probe that is written for Node.js. `packages` are those with native code, which a bundle cannot hold. */
export function nodeProbe(name: string, packages: string[] = []): Pick<RunSpec, 'command' | 'mounts' | 'env'> {
  const probe = probeMount(name);
  const { mounts, path } = nodeRuntime();
  const installed = packages.flatMap((each) => packageMounts(each));
  return { command: ['node', probe.target], mounts: [...mounts, probe, ...installed], env: { PATH: path } };
}
