import { z } from 'zod';
import type { Progress } from '../../engine/progress.ts';
import { defineTool, type Tool } from '../../models/tools.ts';
import { inert } from '../../release/commit-message.ts';
import { storable } from '../../store/text.ts';
import { SluiceError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { converse, modelOf } from '../agents/converse.ts';
import { readingTools } from '../agents/reading-tools.ts';
import { blockingItems } from '../agents/wording.ts';
import { withoutSecrets } from '../hide.ts';
import { redTests } from '../qa/gates.ts';
import { ROLE_NAMES } from '../states.ts';
import { masked } from '../task.ts';
import { readVerdicts } from '../timeline.ts';
import type { Result, Turn } from '../turn.ts';
import { DEV_SYSTEM, devPrompt } from './prompt.ts';
import { writingTools } from './writing.ts';

const MAX_WORDS_LENGTH = 4000;

type Ending = { status: 'finished' | 'gave_up'; words: string };

function closingTools({ base, draft, signal, progress }: Turn): Tool<Ending>[] {
  return [
    defineTool({
      name: 'finish',
      description: 'Hands your work over. The tests are run first, and must pass.',
      parameters: z.object({ summary: z.string().describe('What you changed, and why.') }),
      closing: true,
      async run({ summary }) {
        const steps: Progress = (event) => event.type === 'step' && progress(event);
        const red = await redTests({ base, change: draft.change(), signal, progress: steps });
        if (red.length === 0) return { status: 'closed', result: { status: 'finished', words: summary } };
        return {
          status: 'error',
          output: `The tests are red. Mend this, then call finish again.\n${blockingItems(red)}`,
        };
      },
    }),
    defineTool({
      name: 'report_blocked',
      description: 'Gives the task back to its owner, when it cannot be done.',
      parameters: z.object({ reason: z.string().min(1) }),
      closing: true,
      run: ({ reason }) => ({ status: 'closed', result: { status: 'gave_up', words: reason } }),
    }),
  ];
}

/** Dev's turn. It ends in a commit on top of the task's tip. */
export async function develop(turn: Turn): Promise<Result> {
  const { store, hold, base, draft, progress } = turn;
  const model = modelOf(turn, 'dev');
  // No token is spent on a base whose tests cannot run.
  await base.suite({ progress });
  const verdict = (await readVerdicts(store, hold.task)).at(-1);
  const ending = await converse(turn, 'dev', {
    system: DEV_SYSTEM,
    prompt: await devPrompt(turn, verdict),
    tools: [...readingTools(turn), ...writingTools(turn), ...closingTools(turn)],
  });

  const { task } = hold;
  const said = await withoutSecrets(base, masked(task, { title: task.title, words: ending.words }));
  const words = storable(said.words.trim().slice(0, MAX_WORDS_LENGTH));
  if (ending.status === 'gave_up')
    throw new SluiceError(`Dev reports that it is blocked: ${words}`, { origin: 'model' });
  const subject = verdict
    ? `Make correction ${task.corrections}, for ${ROLE_NAMES[verdict.gate]}`
    : oneLine(said.title);
  const tip = await draft.commit(inert(`${subject}\n\n${words}\n`));
  const summary = [task.summary, words].filter(Boolean).join('\n\n');
  return { values: { tip, summary, model: model.name } };
}
