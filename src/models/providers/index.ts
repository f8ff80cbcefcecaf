import type { ProviderName } from '../../config/models.ts';
import type { Conversation, Reply } from '../conversation.ts';
import type { Model } from '../model.ts';

/** What a server says of a model. Each is undefined where it does not say. */
export interface ModelFacts {
  /** The most that it will hold. */
  context?: number | undefined;
  tools?: boolean | undefined;
  /** The part of the loaded model that is outside the GPU, from 0 to 1. */
  cpuShare?: number | undefined;
  /** The version of a server that cannot be told to refuse an oversize prompt. */
  outdated?: string | undefined;
}

export interface Provider {
  /** Throws unless the stream reached its proper end. */
  chat(model: Model, conversation: Conversation, send: typeof fetch): Promise<Reply>;
  /** Learns from a refusal how this model wants to be asked. True if it is worth asking again at once. */
  adapt?(model: Model, refusal: string): boolean;
  describe(model: Model, send: typeof fetch): Promise<ModelFacts>;
}

export const PROVIDERS: Record<ProviderName, () => Promise<Provider>> = {
  ollama: async () => (await import('./ollama.ts')).ollama,
  openai: async () => (await import('./openai/index.ts')).openai,
  anthropic: async () => (await import('./anthropic.ts')).anthropic,
};
