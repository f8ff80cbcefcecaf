import { SluiceError } from '../support/errors.ts';
import { isRecord, parseJson } from '../support/json.ts';
import { oneLine } from '../support/text.ts';
import type { Model } from './model.ts';
import { Reported, Unfinished } from './providers/shared.ts';
import type { Heard } from './wire.ts';

/** `busy`: another try may cure it. `unreachable`: nothing listens there. */
export type Fault = { error: SluiceError } & (
  | { status: 'failed' | 'unreachable' | 'too_long' | 'malformed_call' }
  | { status: 'busy'; waitMs: number | undefined }
);

const TOO_LONG =
  /exceed_context_size|context_length_exceeded|request_too_large|too long|maximum context|(exceed|longer than|greater than).{0,40}context|context.{0,30}(exceeded|overflow)/i;
const MALFORMED_CALL =
  /(error parsing|failed to parse) tool call|tool_use_failed|does not match the expected .*format/i;

const DROPPED = /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH)$/;
/** Of errors that come without a status, those that the request itself caused. */
const REFUSED = /invalid_|authentication_error|permission_error|billing_error|not_found_error|_policy/;

export const CONTEXT_MEND =
  "Raise the model's `context` in sluice.yaml and on its server, or use a model with a larger one.";

/** The error in a body, or in the last event of a stream that has one. llama.cpp has sent it on an `error:` line. */
export function errorIn(body: string): unknown {
  const whole = parseJson(body);
  // Gemini puts its error in a list.
  const [first] = [whole].flat();
  if (isRecord(first)) return first.error || undefined;
  for (const line of body.split(/\r?\n/).toReversed()) {
    const [, field, rest = ''] = /^(?:(data|error):)?(.*)$/s.exec(line) ?? [];
    const value = parseJson(rest);
    if (isRecord(value) && value.error) return value.error;
    if (field === 'error') return value ?? rest;
  }
  return undefined;
}

export function wordsOf(error: unknown): string {
  if (error instanceof AggregateError) return wordsOf(error.errors[0]);
  if (error instanceof Error) return error.cause ? wordsOf(error.cause) : error.message;
  if (!isRecord(error)) return String(error);
  return typeof error.message === 'string' ? error.message : JSON.stringify(error);
}

function askedWaitMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const readings = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait && Math.max(wait, 0);
}

function wasDropped(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.some(wasDropped);
  return error instanceof Error && (('code' in error && DROPPED.test(String(error.code))) || wasDropped(error.cause));
}

/** Whether a stream stopped early, as opposed to being no stream at all or holding a damaged line. */
function endedEarly({ tail, broke }: Heard, thrown: unknown): boolean {
  if (broke !== undefined) return wasDropped(broke);
  if (/^\s*<(!doctype|html)|<\/html>\s*$/i.test(tail)) return false;
  if (thrown instanceof SyntaxError) return !tail.endsWith('\n');
  // The words are those of Ollama's client.
  return thrown instanceof Unfinished || /Did not receive done/.test(wordsOf(thrown));
}

const isPassing = (status: number) => status === 408 || (status >= 500 && status !== 501 && status !== 505);

function mendFor(status: number, { provider, name }: Model): string | undefined {
  if (status === 401 || status === 403) return 'Check the key that `key_env` names.';
  if (status >= 300 && status < 400) return 'Redirects are not followed: give the final address as `url`.';
  if (status !== 404) return undefined;
  return provider === 'ollama' ? `Run \`ollama pull ${name}\`, or check \`url\`.` : 'Check `model` and `url`.';
}

/** Why an exchange gave no reply, in the provider's words where it sent any. */
export function explainFault(model: Model, heard: Heard, thrown: unknown): Fault {
  const error = (what: string, mend?: string) =>
    new SluiceError(oneLine(model.hideKeys(`${model.label} ${what}`), 600), mend ? { mend } : {});
  const failed = (what: string, mend?: string): Fault => ({ status: 'failed', error: error(what, mend) });
  const { status, headers, tail, broke } = heard;
  const sent = thrown instanceof Reported ? thrown.sent : errorIn(tail);
  const waitMs = askedWaitMs(headers);
  const busy = (what: string): Fault =>
    headers?.get('x-should-retry') === 'false'
      ? failed(what)
      : { status: 'busy', waitMs, error: error(what, 'Try again later.') };

  if (heard.silent && sent === undefined)
    return failed(`was silent for ${model.silenceMs} ms.`, 'Check the server, or raise LLM_TURN_TIMEOUT_MS.');
  const why = wordsOf(broke ?? thrown);
  if (status === undefined) {
    if (wasDropped(broke)) return busy(`dropped the connection: ${why}`);
    const mend = heard.proxied
      ? 'Check the proxy, or list the server in NO_PROXY.'
      : 'Start the server, or correct `url` in sluice.yaml.';
    return { status: 'unreachable', error: error(`cannot be reached: ${why}`, mend) };
  }
  if (status < 300 && sent === undefined)
    return (endedEarly(heard, thrown) ? busy : failed)(`sent a reply that is cut short or unreadable: ${why}`);

  const what = `answered with ${status < 300 ? 'an error' : `status ${status}`}: ${wordsOf(sent ?? (tail || 'no reason given'))}`;
  const all = JSON.stringify(sent ?? tail);
  const code = status < 300 ? (isRecord(sent) && Number(sent.code)) || (REFUSED.test(all) ? 400 : 500) : status;
  const isSpendCap = model.provider === 'anthropic' && status === 429 && waitMs === undefined;
  if (isSpendCap || all.includes('insufficient_quota')) return failed(what);
  if ([429, 503, 529].includes(code) || /overloaded_error|rate_limit_e/.test(all)) return busy(what);
  // Local servers send these two as a plain 500.
  if (MALFORMED_CALL.test(all)) return { status: 'malformed_call', error: error(what) };
  if (TOO_LONG.test(all) && code !== 408 && code !== 504)
    return { status: 'too_long', error: error(what, CONTEXT_MEND) };
  return isPassing(code) ? busy(what) : failed(what, mendFor(status, model));
}
