import { evidenceOf, type Proposal } from '../release/proposal.ts';
import type { Release } from '../release/release.ts';
import { changeBetween } from '../repo/change-between.ts';
import { plural } from '../support/text.ts';
import { bulleted, numbered, paragraphs } from './agents/wording.ts';
import { bringTask } from './branch.ts';
import { withoutSecrets } from './hide.ts';
import { ROLE_NAMES } from './states.ts';
import { hasRules, masked, type Task } from './task.ts';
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
  await bringTask(repo, task);
  const gates = task.report ? evidenceOf(task.report) : { lines: [], flagged: [] };
  const last = new Map((await readVerdicts(store, task)).map((verdict) => [verdict.gate, verdict]));
  const lines = [...last.values()].map(({ gate, summary }) => `${ROLE_NAMES[gate]} approved: ${summary}`);
  return {
    ...emptyProposalFor(task),
    change: await changeBetween(repo, task.base_commit, task.tip),
    ...(await withoutSecrets(await baseOf(release, task), masked(task, await wordsOf(release, task)))),
    evidence: { lines: masked(task, [...gates.lines, ...lines]), flagged: gates.flagged },
  };
}

/** The squashed commit keeps what a copied branch's own commits said, and who wrote them. */
async function wordsOf({ repo }: Release, task: Task): Promise<Pick<Proposal, 'title' | 'task' | 'explanation'>> {
  const log = ['log', '--no-merges', '--no-show-signature', '--reverse', '-z', '--format=%s%n%an'];
  const records =
    task.source_branch === null ? [] : await repo.git.records([...log, `${task.base_commit}..${task.tip}`]);
  const commits = records.map((record) => record.split('\n'));
  const history = commits.map(([subject, author]) => `${subject} (${author})`);
  const [[first = ''] = [], ...others] = commits;
  const more = others.length > 0 ? `, and ${plural(others.length, 'more commit')}` : '';
  return {
    title: hasRules(task) || !first ? task.title : first + more,
    task: paragraphs(task.description, numbered(task.rules)),
    explanation: bulleted(history, MAX_SUBJECTS) || task.summary,
  };
}
