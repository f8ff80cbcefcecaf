import type { TaskTypeName } from '../config/repo-config.ts';
import type { Report } from '../engine/report.ts';
import type { Change } from '../repo/change.ts';
import type { Promotion } from '../store/tables/promotions.ts';

/** What a lane hands over for promotion. */
export interface Proposal {
  subjectId: string;
  /** A task may touch any path, is merged onto a base that has moved, and is never promoted without a person. */
  lane?: 'task';
  change: Change;
  /** How a candidate was judged. Anything else is verified as a `feature`. */
  judged?: { taskType: TaskTypeName; seed: number };
  /** The branch that will name the commit. */
  branch: string;
  /** The commit's subject. */
  title: string;
  /** What the owner asked for in a task, with secrets masked. */
  task?: string;
  /** The author's own words, with secrets masked. */
  explanation: string;
  author: string;
  model: string | null;
  evidence: Evidence;
}

export interface Evidence {
  /** One line for each gate. */
  lines: string[];
  /** The fingerprints of the findings that a person was asked to look at. */
  flagged: string[];
}

export function evidenceOf({ gates }: Report): Evidence {
  return {
    lines: gates.map(({ gate, status, summary }) => `${gate} ${status}: ${summary}`),
    flagged: gates.flatMap(({ findings }) =>
      findings.filter(({ effect }) => effect === 'flag').map(({ fingerprint }) => fingerprint),
    ),
  };
}

export function serialise(proposal: Proposal): string {
  return JSON.stringify(proposal, (key, value) => (key === 'content' ? Buffer.from(value).toString('base64') : value));
}

export function proposalOf({ proposal }: Promotion): Proposal {
  return JSON.parse(proposal, (key, value) => (key === 'content' ? Buffer.from(value, 'base64') : value));
}

export function verificationOf({ report }: Pick<Promotion, 'report'>): Report | undefined {
  return report === null ? undefined : JSON.parse(report);
}
