import type { ToolSpec } from '../conversation.ts';

/** Silence is timed on the wire, retries follow one rule for all providers, and a client's log could show a key. */
export const PASSIVE_CLIENT = { timeout: 2 ** 31 - 1, maxRetries: 0, logLevel: 'off' } as const;

export const asFunction = ({ name, description, schema }: ToolSpec) => ({
  type: 'function' as const,
  function: { name, description, parameters: schema as Record<string, unknown> },
});

export const unfinished = () => new Error('the stream ended before the reply did');
