import { z } from 'zod';
import { nodeProbe, openProbe } from '../sandbox/probe.ts';
import type { Limits, RunOutcome, Sandbox } from '../sandbox/sandbox.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine, tail } from '../support/text.ts';

export interface SecretMatch {
  /** What it looks like, such as "GitHub token". */
  kind: string;
  /** False for a random-looking run with no other sign. */
  certain: boolean;
  /** The secret itself. It never leaves the process. */
  value: string;
  line: number;
  column: number;
}

const LIMITS: Limits = { timeMs: 60_000, memoryMb: 1024, diskMb: 1, processes: 32, outputBytes: 64 * 1024 };

const page = z.object({
  matches: z.array(
    z.object({ kind: z.string(), certain: z.boolean(), value: z.string(), line: z.int(), column: z.int() }),
  ),
  more: z.boolean(),
});

/** Scans in the sandbox, and answers in the order asked. A value is listed once for each file, at its first place. */
export async function scanForSecrets(
  files: { path: string; text: string }[],
  sandbox: Sandbox,
  timeMs = LIMITS.timeMs,
): Promise<SecretMatch[][]> {
  if (files.length === 0) return [];
  const probe = openProbe(sandbox, { ...nodeProbe('secrets'), limits: { ...LIMITS, timeMs } });
  try {
    const results: SecretMatch[][] = [];
    for (const { path, text } of files) {
      const pages: z.output<typeof page>[] = [];
      do {
        const reply = await probe.ask(pages.length === 0 ? { text } : {}, page);
        if (reply.status === 'ended') throw scanFailed(path, reply.outcome);
        pages.push(reply.answer);
      } while (pages.at(-1)?.more);
      results.push(pages.flatMap(({ matches }) => matches));
    }
    return results;
  } finally {
    probe.stop();
  }
}

function scanFailed(path: string, outcome: RunOutcome): SluiceError {
  const start = `The scan for secrets did not finish on ${oneLine(path)}`;
  if (outcome.status === 'sandbox_failed') return new SluiceError(`${start}: ${outcome.cause}`, { mend: outcome.mend });
  if (outcome.status === 'limit') return new SluiceError(`${start}: it reached its limit on ${outcome.limit}.`);
  // Only the error's name is shown: the rest of the output may quote the text, which nothing has masked.
  const name = /^\w*Error\b/m.exec(tail(outcome.output))?.[0];
  return new SluiceError(`${start}: the scanner ended with code ${outcome.code}${name ? ` (${name})` : ''}.`);
}

/** The lines of a key without the quotes, escapes and indentation around them; any other value as it is. */
export function piecesOf({ kind, value }: Pick<SecretMatch, 'kind' | 'value'>): string[] {
  return kind === 'private key' ? (value.match(/(?<!\\)[A-Za-z\d+/=]{2,}/g) ?? []) : [value];
}

export const MASK = '[secret]';

export const SHORTEST_MASKED = 4;

/** Masked only where a login has it. Otherwise the password `failed` would rewrite a report, and so give itself away. */
const PLAIN_WORD = /^[a-z_]{1,20}$/;

export function maskSecrets(text: string, secrets: readonly Pick<SecretMatch, 'kind' | 'value'>[]): string {
  // Indexed by how they start, so that the text is read once however many secrets there are.
  const byStart = new Map<string, Set<string>>();
  for (const form of secrets.flatMap(piecesOf).flatMap(writtenForms)) {
    const start = form.slice(0, SHORTEST_MASKED);
    if (form.length >= SHORTEST_MASKED) byStart.set(start, (byStart.get(start) ?? new Set()).add(form));
  }
  if (byStart.size === 0) return text;

  let masked = '';
  let shownFrom = 0;
  for (let at = 0; at < text.length; at++) {
    for (const form of byStart.get(text.slice(at, at + SHORTEST_MASKED)) ?? []) {
      if (!text.startsWith(form, at) || (PLAIN_WORD.test(form) && !/[:=]/.test(text.charAt(at - 1)))) continue;
      if (at >= shownFrom) masked += `${text.slice(shownFrom, at)}${MASK}`;
      shownFrom = Math.max(shownFrom, at + form.length);
    }
  }
  return masked + text.slice(shownFrom);
}

/** As it is, and as JSON, a URL or UTF-16 would hold it. */
export function writtenForms(value: string): string[] {
  const inJson = JSON.stringify(value).slice(1, -1);
  const inUrl = new URLSearchParams({ '': value }).toString().slice(1);
  return [value, inJson, inJson.replaceAll('/', '\\/'), inUrl, value.split('').join('\0')];
}

/** For what an agent says, as against the files that it writes. */
export async function secretsInProse(text: string, host: { sandbox(): Promise<Sandbox> }): Promise<SecretMatch[]> {
  // Plain prose has no word as long as a key or a connection string, and is spared a probe.
  if (!/\S{16}/.test(text)) return [];
  const [secrets = []] = await scanForSecrets([{ path: "an agent's words", text }], await host.sandbox());
  return secrets;
}
