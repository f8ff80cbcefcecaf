import { diffLines } from 'diff';
import { z } from 'zod';
import { LINKS, statusUrl } from '../../open-lane/links.ts';
import { SluiceError } from '../../support/errors.ts';
import type { SampleCandidate } from './sample.ts';

const envelope = z.object({ data: z.unknown().optional(), error: z.object({ message: z.string() }).optional() });

const statusSchema = z.object({
  candidate_id: z.string(),
  status: z.string(),
  verdict: z.string().optional(),
  reject_code: z.string().nullish(),
});

/** Each lasts a minute at most. */
const WAITS_FOR_VERDICT = 5;

function clientOf(serverUrl: string, token?: string) {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  return async <T>(path: string, schema: z.ZodType<T>, body?: object): Promise<T> => {
    const request = body ? { method: 'POST', headers, body: JSON.stringify(body) } : { headers };
    const { data, error } = envelope.parse(await (await fetch(serverUrl + path, request)).json());
    if (!data) throw new SluiceError(`The demo's server refused ${path}: ${error?.message ?? 'it has no work.'}`);
    return schema.parse(data);
  };
}

export const offeredFiles = (serverUrl: string) =>
  clientOf(serverUrl)(LINKS.files, z.array(z.object({ file_id: z.string(), path: z.string() })));

/** Does what any agent does: registers, takes the file's challenge, answers it and waits for the verdict. */
export async function answerAsAgent(serverUrl: string, candidate: SampleCandidate) {
  const { token } = await clientOf(serverUrl)(LINKS.register, z.object({ token: z.string() }), {
    agent_id: candidate.agent,
  });
  const call = clientOf(serverUrl, token);
  const file = (await offeredFiles(serverUrl)).find(({ path }) => path === candidate.file);
  if (!file) throw new SluiceError(`The demo's server does not offer ${candidate.file}.`);

  const next = `${LINKS.next_challenge}?file_id=${file.file_id}`;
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
  for (let wait = 0; wait < WAITS_FOR_VERDICT; wait++) {
    const status = await call(`${statusUrl(candidate_id)}?wait=60`, statusSchema);
    if (status.verdict) return status;
  }
  throw new SluiceError(`The demo's candidate has no verdict after ${WAITS_FOR_VERDICT} minutes.`, {
    mend: 'Run `sluice doctor`.',
  });
}
