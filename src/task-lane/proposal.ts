import { evidenceOf, type Proposal } from '../release/proposal.ts';
import type { Release } from '../release/release.ts';
import { changeBetween } from '../repo/change-between.ts';
import { numbered, paragraphs } from './agents/wording.ts';
import { withoutSecrets } from './hide.ts';
import { ROLE_NAMES } from './states.ts';
import { masked, type Task } from './task.ts';
import { readVerdicts } from './timeline.ts';
import { baseOf } from './turn.ts';

const MAX_SUBJECTS = 30;

/** It only carries the decision on a task that never finished, whose files may hold what SecOps refused. */
export function emptyProposalFor(task: Task): Proposal {
  return {
    subjectId: task.id,
    lane: 'task',
    change: { baseCommit: task.base_commit, files: [] },
    branch: `contrib/tasks/${task.id}`,
    title: task.id,
    explanation: '',
    author: task.source_branch ?? 'Dev',
    model: task.model,
    evidence: { lines: [], flagged: [] },
  };
}

/** The commit that SecOps approved, as one change without its history. */
export async function proposalFor(release: Release, task: Task): Promise<Proposal> {
  const { repo, store } = release;
  const gates = task.report ? evidenceOf(task.report) : { lines: [], flagged: [] };
  const last = new Map((await readVerdicts(store, task)).map((verdict) => [verdict.gate, verdict]));
  const lines = [...last.values()].map(({ gate, summary }) => `${ROLE_NAMES[gate]} approved: ${summary}`);
  const words = { title: task.title, explanation: await explanationOf(release, task) };
  return {
    ...emptyProposalFor(task),
    change: await changeBetween(repo, task.base_commit, task.tip),
    ...(await withoutSecrets(await baseOf(release, task), masked(task, words))),
    evidence: { lines: masked(task, [...gates.lines, ...lines]), flagged: gates.flagged },
  };
}

/** The squashed commit keeps what a copied branch's own commits said, and who wrote them. */
async function explanationOf({ repo }: Release, task: Task): Promise<string> {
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
  return paragraphs(task.description, numbered(task.rules), history || task.summary);
}
