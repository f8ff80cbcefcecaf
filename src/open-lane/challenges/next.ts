import { z } from 'zod';
import { OPEN_LANE_TASK_TYPES } from '../../config/repo-config.ts';
import { testsPathFor } from '../../engine/tests/paths.ts';
import { recordEvent } from '../../store/events.ts';
import { newId } from '../../store/ids.ts';
import type { Transaction } from '../../store/store.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import { addToTally } from '../../store/tallies.ts';
import { secondsAfter } from '../../support/clock.ts';
import { sha256 } from '../../support/digest.ts';
import type { Edition } from '../files/catalogue.ts';
import { languageNameOf, QUALIFYING_RETRY, QUALIFYING_WAIT_MS } from '../files/offered-files.ts';
import { unpaused } from '../files/paused.ts';
import { listedFor, type Offer, offersOf } from '../files/tip.ts';
import type { Caller, Lane } from '../lane.ts';
import { type Quota, readQuota, spendQuota } from '../quotas.ts';
import { requireDiskRoom } from '../retention/disk-quota.ts';
import { unlessEmpty } from '../schemas.ts';
import { atMost } from '../waiting.ts';
import { type ChallengeDocument, challengeDocument } from './document.ts';
import { rankOffers } from './ranking.ts';
import { tendChallenges } from './upkeep.ts';

const NO_WORK_RETRY = 60;
const MAX_HINTS = 100;

export const wishSchema = z.object({
  task_type: unlessEmpty(z.enum(OPEN_LANE_TASK_TYPES, `must be one of ${OPEN_LANE_TASK_TYPES.join(', ')}`).optional()),
  language: z.string().optional(),
  file_id: z.string().optional(),
  path: z.string().optional().describe("The file's path, in place of file_id."),
});

type Wish = z.output<typeof wishSchema>;

interface Handout {
  challenge: ChallengeDocument | null;
  quota: Quota | undefined;
  retryAfter?: number;
}

export async function nextChallenge(lane: Lane, caller: Caller, wish: Wish): Promise<Handout> {
  const deadline = performance.now() + QUALIFYING_WAIT_MS;
  const none = async (retryAfter: number) => ({
    challenge: null,
    retryAfter,
    quota: await readQuota(lane, 'challenge', caller),
  });

  // After each wait the base is read again, so that nothing is handed out from a tip that has passed.
  for (;;) {
    const edition = await tendChallenges(lane, lane.catalogue.present);
    if (!edition) return none(NO_WORK_RETRY);
    const offers = await rankOffers(lane, await offersFor(lane, edition, wish), caller.agentId);
    const ready = offers.find((offer) => edition.standingOf(offer)?.status === 'qualified');
    const unknown = offers.filter((offer) => !edition.standingOf(offer));
    const mayWait = performance.now() < deadline && !lane.stopping.aborted;
    const better = unknown.filter((offer) => !ready || offers.indexOf(offer) < offers.indexOf(ready));

    if (better.length > 0 && mayWait) {
      await atMost(qualifyUntilFound(edition, better, deadline), deadline - performance.now(), lane.stopping);
    } else if (ready) {
      return (await issue(lane, caller, edition, ready)) ?? none(1);
    } else {
      return none(unknown.length > 0 ? QUALIFYING_RETRY : NO_WORK_RETRY);
    }
  }
}

async function offersFor({ store, houseAgent }: Lane, edition: Edition, wish: Wish): Promise<Offer[]> {
  const { task_type: taskType } = wish;
  const paths = wish.path ? [wish.path] : edition.files.map(({ path }) => path);
  const files =
    houseAgent && taskType
      ? paths.flatMap((path) => listedFor(edition, path, taskType, true) ?? [])
      : edition.files.filter(({ path }) => !wish.path || path === wish.path);
  const fits = (wanted: string | undefined, actual: string) => !wanted || wanted === actual;
  return (await unpaused(store, files))
    .filter(({ fileId, path }) => fits(wish.file_id, fileId) && fits(wish.language, languageNameOf(path)))
    .flatMap(offersOf)
    .filter(({ taskType }) => fits(wish.task_type, taskType));
}

async function qualifyUntilFound(edition: Edition, offers: Offer[], deadline: number): Promise<void> {
  for (const offer of offers) {
    if (performance.now() > deadline || (await edition.qualify(offer)).status === 'qualified') return;
  }
}

/** Hands out the offer's open challenge, making it if there is none. Undefined if one from another tip is in the way. */
async function issue(lane: Lane, caller: Caller, edition: Edition, offer: Offer): Promise<Handout | undefined> {
  const { store, settings } = lane;
  const draft = await draftChallenge(lane, edition, offer);
  if (!draft) return undefined;
  return store.transaction(async (trx) => {
    const shared = trx.db
      .selectFrom('challenges')
      .selectAll()
      .where('status', '=', 'open')
      .where('path', '=', draft.path)
      .where('task_type', '=', draft.task_type)
      .where('house_agent', 'is', null);
    const existing = draft.house_agent ? undefined : await shared.executeTakeFirst();
    if (existing && (existing.sha256 !== draft.sha256 || existing.expires_at <= trx.now)) return undefined;
    await requireDiskRoom(trx, settings, existing ? 0 : draft.source.length);
    if (!existing) await insertChallenge(trx, draft);

    const challenge = existing ?? draft;
    const quota = await spendQuota(trx, settings, { name: 'challenge', who: caller });
    const { id, path, task_type } = challenge;
    await recordEvent(trx, 'contrib.challenge.issued', { challenge_id: id, agent_id: caller.agentId, path, task_type });
    await addToTally(trx, 'funnel', 'issued');
    return { challenge: challengeDocument(challenge, offer.file, settings), quota };
  });
}

async function insertChallenge({ db }: Transaction, challenge: Challenge): Promise<void> {
  const { path, task_type, created_at: at } = challenge;
  await db.insertInto('challenges').values(challenge).execute();
  await db
    .insertInto('last_challenges')
    .values({ path, task_type, at })
    .onConflict((conflict) => conflict.columns(['path', 'task_type']).doUpdateSet({ at }))
    .execute();
}

async function draftChallenge(lane: Lane, edition: Edition, { file, taskType }: Offer): Promise<Challenge | undefined> {
  const { base } = edition;
  const standing = edition.standingOf({ file, taskType });
  const source = await base.tree.read(file.path);
  if (standing?.status !== 'qualified' || !source) return undefined;
  const id = newId('ch');
  const now = lane.store.now();
  return {
    id,
    status: 'open',
    task_type: taskType,
    file_id: file.fileId,
    path: file.path,
    language: languageNameOf(file.path),
    base_commit: base.tree.commit,
    source,
    sha256: sha256(source),
    tests_hint: JSON.stringify(standing.tests.slice(0, MAX_HINTS)),
    tests_path: await testsPathFor(base, file.path, id).catch(() => ''),
    task_extra: JSON.stringify(standing.extra),
    created_at: now,
    expires_at: secondsAfter(now, lane.settings.CONTRIB_CHALLENGE_TTL),
    stale_at: null,
    closed_at: null,
    purged_at: null,
    house_agent: lane.houseAgent ?? null,
  };
}
