import { isDeepStrictEqual } from 'node:util';
import { keyOf } from '../support/digest.ts';
import { isRecord, parseJson } from '../support/json.ts';

export interface ToolCall {
  id: string;
  name: string;
  arguments: Record<string, unknown>;
  /** What the provider attached to the call and wants back with it, such as Gemini's thought signature. */
  attached?: unknown;
}

/** What a model thought before it answered. Its provider wants it back in every later turn. */
export interface Reasoning {
  /** In plain words. Empty is not absent: DeepSeek wants an empty one back too. */
  text?: string | undefined;
  /** OpenRouter's pieces, where they hold after any edit of the conversation. */
  details?: unknown[] | undefined;
}

/** Pieces of a reply that are signed, and hold only unchanged and after the very messages that they followed. */
export interface Sealed {
  /** In the provider's own form. */
  parts: unknown[];
  /** A digest of the conversation that it answered. */
  after: string;
  /** What the whole reply cost. Its bytes say little, since they are encrypted. */
  tokens: number;
}

export interface Said {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  reasoning?: Reasoning | undefined;
  sealed?: Sealed | undefined;
}

export type Message =
  | { role: 'user'; text: string }
  | Said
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
  attached?: unknown;
}

export interface Reply {
  text: string;
  calls: RawCall[];
  reasoning?: Reasoning | undefined;
  /** The `parts` of a `Sealed`. */
  sealed?: unknown[] | undefined;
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

function maskSaid(said: Said, mask: (text: string) => string): Said {
  const { text, calls, reasoning, sealed } = said;
  const hidden = {
    ...said,
    text: mask(text),
    calls: calls.map((call) => ({ ...call, arguments: maskRecord(call.arguments, mask) })),
    ...(reasoning && {
      reasoning: {
        text: reasoning.text && mask(reasoning.text),
        details: reasoning.details?.map((detail) => maskValue(detail, mask)),
      },
    }),
  };
  const holdsNoSecret =
    sealed &&
    isDeepStrictEqual([hidden.text, hidden.calls, maskValue(sealed.parts, mask)], [text, calls, sealed.parts]);
  return { ...hidden, sealed: holdsNoSecret ? sealed : undefined };
}

export function masked({ system, messages, tools }: Conversation, mask: (text: string) => string): Conversation {
  return {
    system: mask(system),
    tools,
    messages: messages.map((message) =>
      message.role === 'assistant' ? maskSaid(message, mask) : { ...message, text: mask(message.text) },
    ),
  };
}

/** Drops each seal that an edit before it has broken. `digest` is what the next reply's seal will be `after`. */
export function withSoundSeals(conversation: Conversation): { conversation: Conversation; digest: string } {
  let digest = keyOf(conversation.system, conversation.tools);
  const messages = conversation.messages.map((message) => {
    const isBroken = message.role === 'assistant' && message.sealed && message.sealed.after !== digest;
    const kept = isBroken ? { ...message, sealed: undefined } : message;
    digest = keyOf(digest, kept);
    return kept;
  });
  return { conversation: { ...conversation, messages }, digest };
}
