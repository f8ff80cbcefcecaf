import type { Summary } from '../../open-lane/decisions/view.ts';
import { oneLine } from '../../support/text.ts';
import type { TaskSummary } from '../../task-lane/view.ts';
import type { Look } from '../output.ts';
import { stageCommands, stageStanding } from './stages.ts';

export const shortCommit = (commit: string | null): string => commit?.slice(0, 7) ?? '';

/** "refactor of src/slug.js by atlas (model)" */
export function whatItIs({ task_type, path, agent_id, agent_banned, model }: Summary): string {
  const author = `${agent_id}${model ? ` (${oneLine(model, 60)})` : ''}`;
  return oneLine(`${task_type} of ${path} by ${agent_banned ? 'the banned agent ' : ''}${author}`);
}

/** What candidates and tasks have in common. */
export type Promotable = Summary | TaskSummary;

/** Where its promotion stands, in a few words. Undefined while it simply waits. */
export function promotionStanding(entry: Promotable, look: Look): string | undefined {
  const { status, commit, reason } = entry;
  if (entry.rolling_back) return look.yellow('rollback not finished');
  switch (status) {
    case 'declined':
      return 'declined';
    case 'verifying':
    case 'deploying':
      return look.yellow('approval running or interrupted');
    case 'ci_failed':
      return look.red('failed when verified');
    case 'promoted':
      return look.green(`on ${oneLine(entry.base ?? 'the base')} as ${shortCommit(commit)}`);
    case 'rolled_back':
      return commit ? `rolled back by ${shortCommit(commit)}` : 'rolled back';
    default:
      return stageStanding(entry, look) ?? (reason ? look.yellow('approval stopped') : undefined);
  }
}

/** Where a candidate stands, in a few words. */
export function standing(entry: Summary, look: Look): string {
  const { status, candidate_status, verdict } = entry;
  if (candidate_status === 'out' && status !== 'declined') return 'out';
  if (status === 'quarantined' || status === 'validating') return 'not judged yet';
  if (status === 'rejected') return look.red('rejected');
  const judged = verdict === 'inconclusive' ? look.yellow('inconclusive') : look.green('passed');
  return promotionStanding(entry, look) ?? [judged, ...reviewed(entry)].join(', ');
}

function reviewed({ selection, candidate_status }: Summary): string[] {
  if (selection) return [selection === 'reviewed' ? 'won its tournament' : 'unreviewed'];
  return candidate_status === 'reviewing' ? ['in a tournament'] : [];
}

/** The commands that apply now. */
export function nextCommands(entry: Summary, sluice: string): string[] {
  const { candidate_id, candidate_status } = entry;
  const staged = stageCommands(entry, candidate_id, sluice);
  if (staged) return staged;
  if (candidate_status === 'promoted') return [`${sluice} rollback ${candidate_id}`];
  if (!['validated', 'reviewing', 'selected'].includes(candidate_status)) return [];
  return [`${sluice} approve ${candidate_id}`, `${sluice} decline ${candidate_id} --reason "…"`];
}
