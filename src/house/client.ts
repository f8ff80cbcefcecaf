import { z } from 'zod';
import { answerText } from '../support/answer-text.ts';
import { SluiceError } from '../support/errors.ts';
import { parseJson } from '../support/json.ts';
import { oneLine } from '../support/text.ts';

export type Send = (path: string, init: RequestInit) => Promise<Response>;

/** Where a house agent works: this repository, or a server. */
export interface Venue {
  agentId: string;
  send: Send;
  /** Throws if the gates cannot run now. */
  requireRunner?(): Promise<void>;
  /** Proposes the best validated candidate of a challenge, and gives its id. A server holds a tournament instead. */
  endChallenge?(id: string): Promise<string | undefined>;
  /** Why nothing is handed out, where that is known. */
  whyNoWork?(): SluiceError | undefined;
}

const envelope = z.object({
  ok: z.boolean(),
  data: z.unknown().optional(),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  meta: z.object({ retry_after: z.number().optional() }).optional(),
});

export interface Refused {
  status: 'refused';
  code: string;
  message: string;
  retryAfter: number | undefined;
}

type Answer<Data> = { status: 'ok'; data: Data; retryAfter: number | undefined } | Refused;

const BY_POLICY = /rate_limited|queue_full|contrib_disabled|agent_banned|invite_required|not_a_reviewer|self_review/;
const MENDS: Record<string, string> = {
  invite_required: 'Give it with --invite.',
  contrib_disabled: 'Its owner can run: sluice switch enabled on',
};

export const refusalError = ({ code, message }: Refused) =>
  new SluiceError(`The server refused (${oneLine(code, 60)}): ${oneLine(message, 500)}`, {
    origin: BY_POLICY.test(code) ? 'policy' : 'infra',
    mend: MENDS[code],
  });

const textOf = (response: Response) => answerText(response, 'the server');

const notSluice = (path: string, { status }: Response) =>
  new SluiceError(`The answer to ${path} (status ${status}) is not that of a Sluice server.`, {
    mend: 'Give --url the address that `sluice serve` prints.',
  });

/** A body that is text is sent as CSV. */
export async function request<Data>(
  send: Send,
  path: string,
  schema: z.ZodType<Data>,
  body?: object | string,
): Promise<Answer<Data>> {
  const [type, text] = typeof body === 'string' ? ['text/csv', body] : ['application/json', JSON.stringify(body)];
  const response = await send(path, body ? { method: 'POST', headers: { 'content-type': type }, body: text } : {});
  const answer = envelope.safeParse(parseJson(await textOf(response))).data;
  const retryAfter = answer?.meta?.retry_after;
  if (answer?.error) return { status: 'refused', ...answer.error, retryAfter };
  const parsed = schema.safeParse(answer?.data);
  if (!answer || !parsed.success) throw notSluice(path, response);
  return { status: 'ok', data: parsed.data, retryAfter };
}

export function accepted<Data>(answer: Answer<Data>): Data {
  if (answer.status === 'refused') throw refusalError(answer);
  return answer.data;
}

export async function readPrompt(send: Send, path: string): Promise<string> {
  const response = await send(path, {});
  if (response.ok) return textOf(response);
  const { error } = envelope.safeParse(parseJson(await textOf(response))).data ?? {};
  throw error ? refusalError({ status: 'refused', ...error, retryAfter: undefined }) : notSluice(path, response);
}
