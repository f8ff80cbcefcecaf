import type { Kysely, Selectable } from 'kysely';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { belongsTo, primaryKey, required } from './columns.ts';

export const CANDIDATE_STATUSES = [
  'quarantined',
  'validating',
  'validated',
  'rejected',
  'reviewing',
  'selected',
  'out',
  'beta',
  'promoted',
  'rolled_back',
] as const;

export type CandidateStatus = (typeof CANDIDATE_STATUSES)[number];

export interface CandidatesTable {
  id: string;
  challenge_id: string;
  agent_id: string;
  status: CandidateStatus;
  /** Why it is `out` or was rolled back. Its author sees this. */
  reason: string | null;
  client_submission_id: string | null;
  /** The request as it arrived. */
  body: Buffer;
  /** The new file and its tests as they were sent, before they take on the incumbent's line endings. Not masked. */
  content: Buffer;
  tests: Buffer | null;
  /** Equal for duplicates. Null where sending the same again is allowed. */
  fingerprint: string | null;
  /** The rest is null until the gates end. `report` is JSON; secrets are masked in all of it. */
  report: string | null;
  reject_code: string | null;
  /** The total of the report's score. */
  score: number | null;
  diff: string | null;
  explanation: string | null;
  /** JSON: the path and masked text of each file that holds what may be a secret. Reviewers get these. */
  masked: string | null;
  /** The sandbox that the gates ran in, such as `L1`. */
  sandbox_level: string | null;
  judged_at: string | null;
  /** Set once its contents and the evidence in its report are gone. */
  purged_at: string | null;
  /** Set once `body` is compressed with gzip or purged, so that a repeated submission is still known. */
  body_digest: string | null;
  created_at: string;
}

export type Candidate = Selectable<CandidatesTable>;

export async function createCandidatesTable({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('candidates')
    .addColumn('id', 'text', primaryKey)
    .addColumn('challenge_id', 'text', belongsTo('challenges.id'))
    .addColumn('agent_id', 'text', belongsTo('agents.id'))
    .addColumn('status', 'text', required)
    .addColumn('created_at', 'text', required)
    .addColumn('judged_at', 'text')
    .addColumn('reason', 'text')
    .addColumn('reject_code', 'text')
    .addColumn('score', 'integer')
    .addColumn('client_submission_id', 'text')
    .addColumn('fingerprint', 'text')
    .addColumn('explanation', 'text')
    .addColumn('report', 'text')
    .addColumn('diff', 'text')
    .addColumn('masked', 'text')
    .addColumn('content', types.bytes, required)
    .addColumn('tests', types.bytes)
    .addColumn('body', types.bytes, required)
    .addUniqueConstraint('one_candidate_per_submission', ['agent_id', 'client_submission_id'])
    .addUniqueConstraint('no_duplicate_candidate', ['challenge_id', 'fingerprint'])
    .execute();
  await schema.createIndex('candidates_by_status').on('candidates').column('status').execute();
}
