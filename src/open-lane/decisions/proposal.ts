import { CHALLENGE_TYPES } from '../../engine/challenges/types.ts';
import type { Report } from '../../engine/report.ts';
import { evidenceOf, type Proposal } from '../../release/proposal.ts';
import type { Repository } from '../../repo/repository.ts';
import { readTree } from '../../repo/tree.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import { SluiceError } from '../../support/errors.ts';
import { changeOf } from '../candidates/change.ts';
import type { Entry } from './entry.ts';

export const reportOf = ({ report }: Pick<Candidate, 'report'>): Report | undefined =>
  report === null ? undefined : JSON.parse(report);

/** "Refactor src/slug.js" */
export function titleOf({ path, task_type }: Pick<Entry['challenge'], 'path' | 'task_type'>): string {
  const { verb = task_type } = CHALLENGE_TYPES[task_type];
  return `${verb.charAt(0).toUpperCase()}${verb.slice(1)} ${path}`;
}

/** The change that the gates judged, on the commit that they judged it on. */
export async function proposalFor(repo: Repository, { candidate, challenge, model }: Entry): Promise<Proposal> {
  const report = reportOf(candidate);
  if (!report) throw new SluiceError(`${candidate.id} has no report.`);
  await repo.clones?.bring(report.base_commit);
  const change = await changeOf(await readTree(repo, report.base_commit), challenge, candidate);
  return {
    subjectId: candidate.id,
    change,
    judged: { taskType: challenge.task_type, seed: report.seed },
    branch: `contrib/${challenge.file_id}/${challenge.id}`,
    title: titleOf(challenge),
    explanation: candidate.explanation ?? '',
    author: candidate.agent_id,
    model,
    evidence: evidenceOf(report),
  };
}
