import { isRecord, parseJson } from '../../support/json.ts';
import type { ToolSpec } from '../conversation.ts';

/** Silence is timed on the wire, retries follow one rule for all providers, and a client's log could show a key. */
export const PASSIVE_CLIENT = { timeout: 2 ** 31 - 1, maxRetries: 0, logLevel: 'off' } as const;

export const asFunction = ({ name, description, schema }: ToolSpec) => ({
  type: 'function' as const,
  function: { name, description, parameters: schema as Record<string, unknown> },
});

/** Some servers and proxies ignore `stream`, and send the whole reply as JSON. `eventsOf` writes it as a stream. */
export const takingWholeReplies =
  (send: typeof fetch, eventsOf: (whole: Record<string, unknown>) => string | undefined): typeof fetch =>
  async (url, init) => {
    const response = await send(url, init);
    if (!response.headers.get('content-type')?.includes('json')) return response;
    const text = await response.text();
    const whole = parseJson(text);
    return new Response((isRecord(whole) && eventsOf(whole)) || text);
  };

/** The reply began and did not end, which another try may cure. */
export class Unfinished extends Error {
  constructor(how = 'the stream ended before the reply did') {
    super(how);
  }
}

/** An error that the provider sent within a reply, where the end of the body may not show it. */
export class Reported extends Error {
  readonly sent: unknown;

  constructor(sent: unknown) {
    super('the provider reported an error');
    this.sent = sent;
  }
}
