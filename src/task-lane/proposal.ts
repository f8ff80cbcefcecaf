import { propose } from '../release/promotions.ts';
import { evidenceOf, type Proposal } from '../release/proposal.ts';
import { changeBetween } from '../repo/change-between.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { withoutSecrets } from './hide.ts';
import type { TaskLane } from './lane.ts';
import { ROLE_NAMES } from './states.ts';
import { masked, type Task } from './task.ts';
import { readVerdicts } from './timeline.ts';

const MAX_SUBJECTS = 30;

/** Hands the commit that SecOps approved to promotion, as one change without its history. Safe to repeat. */
export async function proposeTask(lane: TaskLane, task: Task): Promise<Promotion> {
  const { repo, store, engine } = lane;
  const gates = task.report ? evidenceOf(task.report) : { lines: [], flagged: [] };
  const last = new Map((await readVerdicts(store, task)).map((verdict) => [verdict.gate, verdict]));
  const lines = [...last.values()].map(({ gate, summary }) => `${ROLE_NAMES[gate]} approved: ${summary}`);
  const words = { title: task.title, explanation: await explanationOf(lane, task) };
  const proposal: Proposal = {
    subjectId: task.id,
    lane: 'task',
    change: await changeBetween(repo, task.base_commit, task.tip),
    branch: `contrib/tasks/${task.id}`,
    ...(await withoutSecrets(engine, masked(task, words))),
    author: task.source_branch ?? 'Dev',
    model: task.model,
    evidence: { lines: masked(task, [...gates.lines, ...lines]), flagged: gates.flagged },
  };
  return propose(lane, proposal);
}

/** The squashed commit keeps what a copied branch's own commits said, and who wrote them. */
async function explanationOf({ repo }: TaskLane, task: Task): Promise<string> {
  const range = `${task.base_commit}..${task.tip}`;
  const log = [
    'log',
    '--no-merges',
    '--no-show-signature',
    '--reverse',
    `-${MAX_SUBJECTS}`,
    '--format=- %s (%an)',
    range,
  ];
  const history = task.source_branch === null ? '' : await repo.git.text(log);
  const rules = task.rules.map((rule, index) => `${index + 1}. ${rule}`).join('\n');
  return [task.description, rules, history || task.summary].filter(Boolean).join('\n\n');
}
