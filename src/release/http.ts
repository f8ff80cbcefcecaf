import { answerText } from '../support/answer-text.ts';
import { SluiceError } from '../support/errors.ts';
import { parseJson } from '../support/json.ts';
import { fetchOutside } from '../support/proxy.ts';

/** A forge on a small machine is slow to open or merge a pull request. */
const TIMEOUT_SECONDS = { read: 20, write: 120 };

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  /** Undefined if the body is not JSON. */
  json: unknown;
}

/** Follows no redirect, and quotes no header in an error, since a request may carry a token. */
export async function request(url: URL, init: RequestInit): Promise<Answer> {
  const seconds = TIMEOUT_SECONDS[(init.method ?? 'GET') === 'GET' ? 'read' : 'write'];
  try {
    const response = await fetchOutside(url, { ...init, signal: AbortSignal.timeout(seconds * 1000) });
    const text = await answerText(response, url.origin);
    return { status: response.status, headers: response.headers, text, json: parseJson(text) };
  } catch (error) {
    if (error instanceof SluiceError) throw error;
    const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    const why =
      name === 'TimeoutError'
        ? `no answer in ${seconds} seconds`
        : (cause?.code ?? cause?.message ?? 'the request is not valid');
    throw new SluiceError(`${url.origin} cannot be reached: ${why}.`);
  }
}
