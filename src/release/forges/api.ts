import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { SluiceError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type Answer, request } from '../http.ts';

const MAX_PAGES = 200;
const MAX_MB_OF_PAGES = 100;
const TRIES = 3;

export interface Connection {
  /** Ends with the repository's path. */
  root: string;
  scheme: 'Bearer' | 'token';
  token: string;
  /** How long one call may wait for rate limits in all. */
  patienceSeconds: number;
}

export interface Reply extends Answer {
  /** The forge's own words, without the token. */
  message: string;
  /** Throws unless the call succeeded with a body of this shape. */
  as<T>(schema: z.ZodType<T>): T;
}

/** The token is known, and may not make that call. */
export class Forbidden extends SluiceError {}

export interface Api {
  call(method: string, path: string, body?: object): Promise<Reply>;
  /** The items of every page. */
  list<T>(path: string, page: z.ZodType<T[]>): Promise<T[]>;
}

const complaint = z.object({
  message: z.string().optional(),
  errors: z
    .array(z.union([z.string(), z.object({ message: z.string().optional() }).transform(({ message }) => message)]))
    .nullish(),
});

/** The seconds to wait, if the answer is a rate limit. */
export function rateLimitWait(
  { status, headers, text }: Omit<Answer, 'json'>,
  earlierWaits: number,
): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const until = (time: number) => (time - (Date.parse(headers.get('date') ?? '') || Date.now())) / 1000;
  const after = headers.get('retry-after');
  const isSpent = headers.get('x-ratelimit-remaining') === '0';
  if (!after && !isSpent && status === 403 && !/rate limit/i.test(text)) return undefined;
  const reset = Number(headers.get('x-ratelimit-reset') ?? Number.NaN) * 1000;
  const asked = after
    ? /^\d+$/.test(after)
      ? Number(after)
      : until(Date.parse(after))
    : isSpent
      ? until(reset)
      : Number.NaN;
  return Number.isNaN(asked) ? 60 * 2 ** earlierWaits : Math.max(1, asked);
}

function mendFor({ status, headers }: Answer): string {
  if (status >= 500) return 'Try again later.';
  const wanted = status === 403 && headers.get('x-accepted-github-permissions');
  if (wanted) return `Give the token the permission ${oneLine(wanted, 100).replaceAll(';', ' or')}.`;
  return "Check `release.forge` and the token's rights with sluice doctor.";
}

export function openApi({ root, scheme, token, patienceSeconds }: Connection): Api {
  const headers = {
    authorization: `${scheme} ${token}`,
    accept: 'application/json',
    'content-type': 'application/json',
  };

  function replyOf(answer: Answer, what: string): Reply {
    const { status, json, text } = answer;
    const said = complaint.safeParse(json).data;
    const words = said ? [said.message, ...(said.errors ?? [])].filter(Boolean).join(': ') : text;
    const message = oneLine(words.replaceAll(token, '***').slice(0, 10_000), 300);
    const as: Reply['as'] = (schema) => {
      const parsed = status < 300 ? schema.safeParse(json) : undefined;
      if (parsed?.success) return parsed.data;
      const cause = parsed ? 'something that Sluice cannot read' : `${status}${message && ` (${message})`}`;
      const Failure = status === 403 ? Forbidden : SluiceError;
      throw new Failure(`The forge answered ${what} with ${cause}.`, { mend: mendFor(answer) });
    };
    return { ...answer, message, as };
  }

  const call: Api['call'] = async (method, path, body) => {
    const url = new URL(root + path);
    for (let failures = 0, waits = 0, waited = 0; ; ) {
      const mayRepeat = method === 'GET' && failures < TRIES - 1;
      const answer = await request(url, { method, headers, body: body && JSON.stringify(body) }).catch((error) => {
        if (!mayRepeat) throw error;
      });
      if (!answer || (answer.status >= 500 && mayRepeat)) {
        await sleep(500 * 2 ** failures++);
        continue;
      }
      const seconds = rateLimitWait(answer, waits++);
      if (seconds === undefined) return replyOf(answer, `${method} ${url.pathname}`);
      waited += seconds;
      if (waited > patienceSeconds) {
        throw new SluiceError("The forge's rate limit is reached.", {
          mend: `Try again in ${Math.ceil(seconds)} seconds.`,
        });
      }
      await sleep(seconds * 1000);
    }
  };

  const list: Api['list'] = async (path, page) => {
    const pages = [];
    for (let next = path, length = 0; pages.length < MAX_PAGES; ) {
      const reply = await call('GET', next);
      length += reply.text.length;
      if (length > MAX_MB_OF_PAGES << 20)
        throw new SluiceError(`The forge's answer is over the limit of ${MAX_MB_OF_PAGES} MB in all its pages.`);
      pages.push(reply.as(page));
      // Only the link's query is used, so that the token goes to no other address.
      const query = reply.headers.get('link')?.match(/<[^>?]*(\?[^>]*)>\s*;\s*rel="next"/)?.[1];
      if (!query) return pages.flat();
      next = path.replace(/\?.*|$/, () => query);
    }
    throw new SluiceError(`The forge's answer is over the limit of ${MAX_PAGES} pages.`);
  };
  return { call, list };
}
