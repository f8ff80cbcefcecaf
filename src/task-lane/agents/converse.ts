import { tokenBudget } from '../../models/budget.ts';
import { type Loop, type LoopEvent, runToolLoop } from '../../models/loop.ts';
import { modelFor } from '../../models/model.ts';
import { oneLine } from '../../support/text.ts';
import { withoutSecrets } from '../hide.ts';
import { ROLE_NAMES } from '../states.ts';
import { masked } from '../task.ts';
import type { Turn } from '../turn.ts';

type Role = 'dev' | 'qa';

export const modelOf = ({ base }: Turn, role: Role) => modelFor(role, base.config, base.settings, process.env);

/** Runs one agent until it closes its loop, on the task's budget and into its timeline. Anything else throws. */
export async function converse<Result>(
  turn: Turn,
  role: Role,
  assignment: Pick<Loop<Result>, 'system' | 'prompt' | 'tools'>,
): Promise<Result> {
  const { hold, base, signal, progress } = turn;
  const { max_turns, token_budget } = base.config.lane;
  const model = modelOf(turn, role);
  const waitForModel = () => progress({ type: 'step', text: `${ROLE_NAMES[role]} waits for ${model.name}` });
  let given: Record<string, unknown> = {};

  async function onEvent(event: LoopEvent): Promise<void> {
    if (event.type === 'notice') {
      await hold.save({}, { type: 'note', text: oneLine(await withoutSecrets(base, event.text), 500) });
    } else if (event.type === 'call') {
      given = event.arguments;
      progress({ type: 'step', text: event.name });
    } else if (event.type === 'result') {
      const failed = event.status === 'error';
      const result = failed ? event.output : event.name === 'terminal' ? event.output.split('\n', 1).join() : '';
      const said = await withoutSecrets(base, { subject: String(given.command ?? given.pattern ?? ''), result });
      const subject = oneLine(said.subject || String(given.path ?? ''), 300);
      const tool = oneLine(event.name, 60);
      await hold.save({}, { type: 'tool', role, tool, subject, failed, result: oneLine(said.result, 300) });
      waitForModel();
    }
  }

  waitForModel();
  const outcome = await runToolLoop({
    ...assignment,
    model,
    maxTurns: max_turns,
    budget: tokenBudget(token_budget, hold.task.tokens, (_, tokens) => hold.save({ tokens })),
    mask: (text) => masked(hold.task, text),
    signal,
    onEvent,
  });
  if (outcome.status === 'closed') return outcome.result;
  throw outcome.status === 'failed' ? outcome.error : signal.reason;
}
