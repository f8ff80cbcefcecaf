import { SluiceError } from '../support/errors.ts';
import { isRecord, parseJson } from '../support/json.ts';
import { oneLine } from '../support/text.ts';
import type { Model } from './model.ts';
import type { Heard } from './wire.ts';

export type Fault = { error: SluiceError } & (
  | { status: 'failed' | 'too_long' | 'malformed_call' }
  | { status: 'busy'; waitMs: number | undefined }
);

const TOO_LONG =
  /exceed_context_size|context_length_exceeded|request_too_large|too long|maximum context|(exceed|longer than|greater than).{0,40}context|context.{0,30}(exceeded|overflow)/i;
const MALFORMED_CALL =
  /(error parsing|failed to parse) tool call|tool_use_failed|does not match the expected .*format/i;

export const CONTEXT_MEND =
  "Raise the model's `context` in sluice.yaml and on its server, or use a model with a larger one.";

/** The error in a body, or in the last event of a stream that has one. llama.cpp has sent it on an `error:` line. */
export function errorIn(body: string): unknown {
  const whole = parseJson(body);
  if (isRecord(whole)) return whole.error || undefined;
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
  const sent = errorIn(tail);

  if (heard.silent && sent === undefined)
    return failed(`was silent for ${model.silenceMs} ms.`, 'Check the server, or raise LLM_TURN_TIMEOUT_MS.');
  if (status === undefined)
    return failed(
      `cannot be reached: ${wordsOf(broke ?? thrown)}`,
      'Start the server, or correct `url` in sluice.yaml.',
    );
  if (status < 300 && sent === undefined)
    return failed(`sent a reply that is cut short or unreadable: ${wordsOf(broke ?? thrown)}`);

  const what = `answered with ${status < 300 ? 'an error' : `status ${status}`}: ${wordsOf(sent ?? (tail || 'no reason given'))}`;
  const all = JSON.stringify(sent ?? tail);
  const code = status < 300 && isRecord(sent) ? Number(sent.code) : status;
  if ([429, 503, 529].includes(code) || /overloaded_error|rate_limit_error/.test(all)) {
    const waitMs = askedWaitMs(headers);
    const spendCap = model.provider === 'anthropic' && status === 429 && waitMs === undefined;
    const hopeless = spendCap || all.includes('insufficient_quota') || headers?.get('x-should-retry') === 'false';
    return hopeless ? failed(what) : { status: 'busy', waitMs, error: error(what, 'Try again later.') };
  }
  if (MALFORMED_CALL.test(all)) return { status: 'malformed_call', error: error(what) };
  if (TOO_LONG.test(all)) return { status: 'too_long', error: error(what, CONTEXT_MEND) };
  return failed(what, mendFor(status, model));
}
