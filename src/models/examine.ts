import { z } from 'zod';
import { ask } from './ask.ts';
import { runToolLoop } from './loop.ts';
import type { Model } from './model.ts';
import { type ModelFacts, PROVIDERS } from './providers/index.ts';
import { defineTool } from './tools.ts';
import { openWire } from './wire.ts';

const SYSTEM = 'This is a test of the connection.';
const TRIAL_TOKENS = 64;
const TRIAL_TURNS = 6;
const WORD = 'heron';

export interface Examined extends ModelFacts {
  /** How the model failed to finish a tool loop, though its server took every turn. */
  stumbled?: string | undefined;
}

const TRIAL_TOOLS = [
  defineTool({
    name: 'get_word',
    description: 'Gives the word.',
    parameters: z.object({}),
    run: () => ({ status: 'ok', output: `The word is "${WORD}". Now call ready with it.` }),
  }),
  defineTool({
    name: 'ready',
    description: 'Ends the test.',
    parameters: z.object({ word: z.string().describe('What get_word gave.') }),
    closing: true,
    run: ({ word }) =>
      word.toLowerCase().includes(WORD)
        ? { status: 'closed', result: true }
        : { status: 'error', output: 'That is not the word. Call get_word.' },
  }),
];

/** Only a second turn shows whether the server takes its own replies back, so the loop cannot be closed in one. */
async function tryTools(model: Model): Promise<Examined> {
  const prompt = 'Call get_word. Then call ready with the word that it gave.';
  const outcome = await runToolLoop({ model, system: SYSTEM, prompt, tools: TRIAL_TOOLS, maxTurns: TRIAL_TURNS });
  if (outcome.status !== 'failed') return {};
  const { origin, message } = outcome.error;
  if (origin === 'model') return { stumbled: message };
  if (/support tools|--jinja|tool.choice/i.test(message)) return { tools: false };
  throw outcome.error;
}

async function tryChat(model: Model): Promise<Examined> {
  const messages = [{ role: 'user' as const, text: 'Say that you are ready.' }];
  const answer = await ask({ ...model, maxOutput: TRIAL_TOKENS }, { system: SYSTEM, messages, tools: [] });
  if (answer.status !== 'malformed_call' && 'error' in answer) throw answer.error;
  return {};
}

/** Uses the model as its roles will, since only that proves the address, the key and the name, and then asks about it. */
export async function examineModel(model: Model, { withTools }: { withTools: boolean }): Promise<Examined> {
  const tried = await (withTools ? tryTools(model) : tryChat(model));
  const wire = openWire(model);
  const provider = await PROVIDERS[model.provider]();
  // Many compatible servers describe nothing, which is no fault.
  const facts = await provider
    .describe(model, wire.fetch)
    .catch(() => ({}))
    .finally(wire.close);
  return { ...facts, ...tried };
}
