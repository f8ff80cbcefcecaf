import { setTimeout } from 'node:timers/promises';
import { diffLines } from 'diff';
import { z } from 'zod';
import { LINKS, statusUrl } from '../../open-lane/links.ts';
import { SluiceError } from '../../support/errors.ts';
import type { SampleCandidate } from './sample.ts';
import type { Stage } from './stage.ts';

const envelope = z.object({ data: z.unknown().optional(), error: z.object({ message: z.string() }).optional() });

const statusSchema = z.object({
  candidate_id: z.string(),
  status: z.string(),
  verdict: z.string().optional(),
  reject_code: z.string().nullish(),
});

const PATIENCE_MINUTES = 2;
const GIVE_UP = { mend: 'Try the sandbox with `sluice doctor`.' };

/** A body that is text is sent as CSV. */
export function clientOf(serverUrl: string, token?: string) {
  return async <T>(path: string, schema: z.ZodType<T>, body?: object | string): Promise<T> => {
    const [type, text] = typeof body === 'string' ? ['text/csv', body] : ['application/json', JSON.stringify(body)];
    const headers = { 'content-type': type, ...(token && { authorization: `Bearer ${token}` }) };
    const request = body ? { method: 'POST', headers, body: text } : { headers };
    const { data, error } = envelope.parse(await (await fetch(serverUrl + path, request)).json());
    if (error || (!data && !schema.safeParse(data).success))
      throw new SluiceError(`The demo's server refused ${path}: ${error?.message ?? 'it has no work.'}`);
    return schema.parse(data);
  };
}

/** The new agent's token. It is invited, since not every system can tell that a program is the owner's. */
export async function registered(stage: Stage, agent_id: string): Promise<string> {
  const registration = { agent_id, invite: await stage.invite() };
  return (await clientOf(stage.url)(LINKS.register, z.object({ token: z.string() }), registration)).token;
}

/** A server lists only the files that it has tried so far, so this asks until `wanted` are among them. */
export async function offeredFiles(serverUrl: string, wanted: string[]) {
  const deadline = performance.now() + PATIENCE_MINUTES * 60_000;
  for (;;) {
    const files = await clientOf(serverUrl)(LINKS.files, z.array(z.object({ file_id: z.string(), path: z.string() })));
    const missing = wanted.find((path) => !files.some((file) => file.path === path));
    if (!missing) return files.filter(({ path }) => wanted.includes(path));
    if (performance.now() > deadline) throw new SluiceError(`The demo's server does not offer ${missing}.`, GIVE_UP);
    await setTimeout(500);
  }
}

/** Does what any agent does: registers, takes the file's challenge, answers it and waits for the verdict. */
export async function answerAsAgent(stage: Stage, candidate: SampleCandidate) {
  const call = clientOf(stage.url, await registered(stage, candidate.agent));
  const [file] = await offeredFiles(stage.url, [candidate.file]);

  const next = `${LINKS.next_challenge}?file_id=${file?.file_id}`;
  const { challenge_id, source } = await call(next, z.object({ challenge_id: z.string(), source: z.string() }));
  const changed_lines = diffLines(source, candidate.source).reduce(
    (sum, part) => sum + (part.added ? part.count : 0),
    0,
  );
  const { candidate_id } = await call(LINKS.submit, z.object({ candidate_id: z.string() }), {
    challenge_id,
    agent_id: candidate.agent,
    status: 'completed',
    candidate: candidate.source,
    explanation: candidate.explanation,
    risks: candidate.risks,
    tests_added: [],
    self_report: { changed_lines, assumed_language_version: '20', external_dependencies: [] },
  });
  for (let wait = 0; wait < PATIENCE_MINUTES; wait++) {
    const status = await call(`${statusUrl(candidate_id)}?wait=60`, statusSchema);
    if (status.verdict) return status;
  }
  throw new SluiceError(`The demo's candidate has no verdict after ${PATIENCE_MINUTES} minutes.`, GIVE_UP);
}
