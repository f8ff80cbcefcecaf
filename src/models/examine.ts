import { ask } from './ask.ts';
import type { Model } from './model.ts';
import { type ModelFacts, PROVIDERS } from './providers/index.ts';
import { openWire } from './wire.ts';

const TRIAL_TOKENS = 64;

const TRIAL_TOOL = {
  name: 'ready',
  description: 'Says that you are ready.',
  schema: { type: 'object', properties: {} },
} as const;

/** Sends one short turn, since only that proves the address, the key and the name, and then asks about the model. */
export async function examineModel(model: Model, { withTools }: { withTools: boolean }): Promise<ModelFacts> {
  const answer = await ask(
    { ...model, maxOutput: TRIAL_TOKENS },
    {
      system: 'This is a test of the connection.',
      messages: [{ role: 'user', text: 'Say that you are ready.' }],
      tools: withTools ? [TRIAL_TOOL] : [],
    },
  );
  const failure = answer.status !== 'malformed_call' && 'error' in answer ? answer.error : undefined;
  const refusesTools = withTools && /support tools|--jinja|tool.choice/i.test(failure?.message ?? '');
  if (failure && !refusesTools) throw failure;

  const wire = openWire(model);
  const provider = await PROVIDERS[model.provider]();
  // Many compatible servers describe nothing, which is no fault.
  const facts = await provider
    .describe(model, wire.fetch)
    .catch(() => ({}))
    .finally(wire.close);
  return refusesTools ? { ...facts, tools: false } : facts;
}
