import { isRecord, parseJson } from '../support/json.ts';

export interface ToolCall {
  id: string;
  name: string;
  arguments: Record<string, unknown>;
}

export type Message =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[] }
  | { role: 'tool'; call: Pick<ToolCall, 'id' | 'name'>; text: string; failed: boolean };

export interface ToolSpec {
  name: string;
  description: string;
  schema: { type: 'object'; properties?: Record<string, unknown> };
}

/** All that is sent in one turn. The first message is the assignment. */
export interface Conversation {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
}

/** A call as it arrived: `arguments` may be an object, JSON text, or a fragment of it. */
export interface RawCall {
  id?: string | undefined;
  name: string;
  arguments: unknown;
}

export interface Reply {
  text: string;
  calls: RawCall[];
  /** `length`: cut by the output limit or the end of the context. */
  end: 'complete' | 'length' | 'refused';
  promptTokens: number | undefined;
  outputTokens: number | undefined;
}

/** Undefined for arguments that are cut or malformed: they are never repaired. */
export function argumentsOf({ arguments: given }: RawCall): Record<string, unknown> | undefined {
  const value = typeof given === 'string' ? parseJson(given.trim() || '{}') : (given ?? {});
  return isRecord(value) ? value : undefined;
}

function maskValue(value: unknown, mask: (text: string) => string): unknown {
  if (typeof value === 'string') return mask(value);
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask));
  return isRecord(value) ? maskRecord(value, mask) : value;
}

export const maskRecord = (record: Record<string, unknown>, mask: (text: string) => string) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [mask(key), maskValue(value, mask)]));

export function masked({ system, messages, tools }: Conversation, mask: (text: string) => string): Conversation {
  return {
    system: mask(system),
    tools,
    messages: messages.map((message) => ({
      ...message,
      text: mask(message.text),
      ...(message.role === 'assistant' && {
        calls: message.calls.map((call) => ({ ...call, arguments: maskRecord(call.arguments, mask) })),
      }),
    })),
  };
}
