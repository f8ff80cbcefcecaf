import OpenAI from 'openai';
import { z } from 'zod';
import type { Model } from '../../model.ts';
import type { Provider } from '../index.ts';
import { PASSIVE_CLIENT, takingWholeReplies } from '../shared.ts';
import { chatEventsOf, complete } from './chat.ts';
import { respond, responseEventsOf } from './responses.ts';

/**
 * Behind a `url` may be any server, or a gateway to OpenAI, and neither the address nor the name says which. So Sluice
 * asks in the way that most servers know, and these refusals teach it the others.
 */
const LESSONS = {
  responses: /v1\/responses|Responses API|chatCompletion operation does not work/i,
  newLimitName: /max_tokens.{0,80}max_completion_tokens/,
  noEncryption: /Encrypted content is not supported/i,
};

const learnt = new Set<string>();
const keyOf = (model: Model, lesson: string) => `${lesson} ${model.label}`;
const knows = (model: Model, lesson: keyof typeof LESSONS) => learnt.has(keyOf(model, lesson));

function client(model: Model, send: typeof fetch): OpenAI {
  const key = model.key();
  const { url } = model;
  return new OpenAI({
    ...PASSIVE_CLIENT,
    // Each null stops the client from reading a variable of its own.
    baseURL: url && new URL(url).pathname === '/' ? `${url}/v1` : (url ?? null),
    apiKey: key ?? 'none',
    adminAPIKey: null,
    organization: null,
    project: null,
    defaultHeaders: key ? {} : { Authorization: null },
    fetch: send,
  });
}

/** vLLM, OpenRouter and llama.cpp each list a model's context under a name of their own. */
const listed = z.object({
  max_model_len: z.number().nullish(),
  context_length: z.number().nullish(),
  meta: z.object({ n_ctx: z.number().optional(), n_ctx_train: z.number().optional() }).nullish(),
});

export const openai: Provider = {
  chat(model, conversation, send) {
    if (!model.url || knows(model, 'responses')) {
      const server = client(model, takingWholeReplies(send, responseEventsOf));
      return respond(server, model, conversation, { encrypted: !knows(model, 'noEncryption') });
    }
    const limitName = knows(model, 'newLimitName') ? 'max_completion_tokens' : 'max_tokens';
    return complete(client(model, takingWholeReplies(send, chatEventsOf)), model, conversation, limitName);
  },

  adapt(model, refusal) {
    const taught = Object.entries(LESSONS).filter(([, words]) => words.test(refusal));
    for (const [lesson] of taught) learnt.add(keyOf(model, lesson));
    return taught.length > 0;
  },

  async describe(model, send) {
    const { data } = await client(model, send).models.list();
    const found = listed.safeParse(data.find(({ id }) => id === model.name) ?? (data.length === 1 && data[0])).data;
    return { context: found?.max_model_len ?? found?.context_length ?? found?.meta?.n_ctx ?? found?.meta?.n_ctx_train };
  },
};
