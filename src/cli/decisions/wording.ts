import type { Summary } from '../../open-lane/decisions/view.ts';
import { oneLine, shellWord } from '../../support/text.ts';
import type { CommonOptions } from '../command.ts';
import { invocation } from '../invocation.ts';
import type { Look } from '../output.ts';
import { stageCommands, stageStanding } from './stages.ts';

export const shortCommit = (commit: string | null): string => commit?.slice(0, 7) ?? '';

/** "refactor of src/slug.js by atlas (model)" */
export function whatItIs({ task_type, path, agent_id, model }: Summary): string {
  return oneLine(`${task_type} of ${path} by ${agent_id}${model ? ` (${oneLine(model, 60)})` : ''}`);
}

/** Where it stands, in a few words. */
export function standing(entry: Summary, look: Look): string {
  const { status, candidate_status, verdict, commit, reason } = entry;
  const base = oneLine(entry.base ?? 'the base');
  if (entry.rolling_back) return look.yellow('rollback not finished');
  const stage = stageStanding(entry, look);
  if (stage) return stage;
  if (candidate_status === 'out') return status === 'declined' ? 'declined' : 'out';
  switch (status) {
    case 'quarantined':
    case 'validating':
      return 'not judged yet';
    case 'rejected':
      return look.red('rejected');
    case 'verifying':
    case 'deploying':
      return look.yellow('approval running or interrupted');
    case 'ci_failed':
      return look.red('failed when verified');
    case 'promoted':
      return look.green(`on ${base} as ${shortCommit(commit)}`);
    case 'rolled_back':
      return commit ? `rolled back by ${shortCommit(commit)}` : 'rolled back';
    default:
      if (reason) return look.yellow('approval stopped');
      return [verdict === 'inconclusive' ? look.yellow('inconclusive') : look.green('passed'), ...reviewed(entry)].join(
        ', ',
      );
  }
}

function reviewed({ selection, candidate_status }: Summary): string[] {
  if (selection) return [selection === 'reviewed' ? 'won its tournament' : 'unreviewed'];
  return candidate_status === 'reviewing' ? ['in a tournament'] : [];
}

/** The start of a command that can be pasted where this one was typed. */
export const sluiceHere = ({ repo }: CommonOptions): string =>
  repo ? `${invocation()} --repo ${shellWord(repo)}` : invocation();

/** The commands that apply now. */
export function nextCommands(entry: Summary, sluice: string): string[] {
  const { candidate_id, candidate_status } = entry;
  const staged = stageCommands(entry, candidate_id, sluice);
  if (staged) return staged;
  if (candidate_status === 'promoted') return [`${sluice} rollback ${candidate_id}`];
  if (!['validated', 'reviewing', 'selected'].includes(candidate_status)) return [];
  return [`${sluice} approve ${candidate_id}`, `${sluice} decline ${candidate_id} --reason "…"`];
}
