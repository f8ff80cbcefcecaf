import { SCANNER_NAMES } from '../../config/repo-config.ts';
import type { Report } from '../../engine/report.ts';
import type { Transaction } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import { sha256 } from '../../support/digest.ts';
import type { Caller, Lane } from '../lane.ts';
import { Refusal } from '../refusal.ts';
import { isAtQuota } from '../retention/disk-quota.ts';
import { strike } from './bans.ts';
import { enter } from './ledger.ts';

/** An author cannot know the owner's scanners and rules, so their findings cost nothing. */
export function onlyScannersReject({ gates }: Report): boolean {
  const rejecting = gates.flatMap(({ findings }) => findings).filter(({ effect }) => effect === 'reject');
  return rejecting.length > 0 && rejecting.every(({ rule }) => SCANNER_NAMES.some((name) => name === rule));
}

/** What the gates' verdict earns or costs. `rejectCode` is null for a validated candidate. */
export async function enterVerdict(trx: Transaction, candidate: Candidate, rejectCode: string | null): Promise<void> {
  const { id, agent_id, challenge_id } = candidate;
  if (rejectCode === null) return enter(trx, agent_id, 'validated', challenge_id);
  const challenge = trx.db.selectFrom('challenges').select('house_agent').where('id', '=', challenge_id);
  if ((await challenge.executeTakeFirst())?.house_agent) return;
  const costsPoints = rejectCode === 'dangerous' || rejectCode === 'secrets';
  if (costsPoints) await enter(trx, agent_id, rejectCode, id);
  if (costsPoints || rejectCode === 'api_break') await strike(trx, agent_id, id);
}

/** What a submission costs that intake refused. The same one sent again costs nothing more. */
export async function enterRefusal(lane: Lane, { agentId }: Caller, error: unknown, body: () => Promise<Buffer>) {
  const { store, houseAgent } = lane;
  if (houseAgent || !(error instanceof Refusal)) return;
  // Each would add a row, with no other bound than the limit on requests.
  if (await isAtQuota(store, lane.settings)) return;
  if (error.code === 'schema_invalid') {
    const subject = sha256(await body());
    await store.transaction((trx) => enter(trx, agentId, 'schema', subject));
  } else if (error.code === 'duplicate_submission') {
    const id = String(error.particulars.details?.candidate_id);
    const first = await store.db.selectFrom('candidates').select('agent_id').where('id', '=', id).executeTakeFirst();
    if (first?.agent_id !== agentId) await store.transaction((trx) => enter(trx, agentId, 'duplicate', id));
  }
}
