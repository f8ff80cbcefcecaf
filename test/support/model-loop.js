import { z } from 'zod';
import { runToolLoop } from '../../src/models/loop.ts';
import { modelFor } from '../../src/models/model.ts';
import { defineTool } from '../../src/models/tools.ts';

export const PROVIDERS = ['ollama', 'openai', 'anthropic'];

/** Runs a loop with a reading tool and a closing one, and gives its outcome with the calls that ran. */
export async function loopWith(entry, { env = {}, silenceMs = 60_000, file = 'the file', ...rest } = {}) {
  const ran = [];
  const events = [];
  const tools = [
    defineTool({
      name: 'read_file',
      description: 'Reads a file.',
      parameters: z.object({ path: z.string() }),
      run({ path }) {
        ran.push(path);
        return { status: 'ok', output: `${path}: ${file}` };
      },
    }),
    defineTool({
      name: 'finish',
      description: 'Ends the work.',
      parameters: z.object({ summary: z.string() }),
      closing: true,
      run: ({ summary }) =>
        summary === 'early' ? { status: 'error', output: 'tests are red' } : { status: 'closed', result: summary },
    }),
  ];
  const outcome = await runToolLoop({
    model: modelFor('dev', { models: { default: entry } }, { LLM_TURN_TIMEOUT_MS: silenceMs }, env),
    system: 'The instructions.',
    prompt: 'The assignment.',
    tools,
    maxTurns: 10,
    onEvent: (event) => void events.push(event),
    ...rest,
  });
  return { ...outcome, origin: outcome.error?.origin, message: outcome.error?.message, ran, events };
}
