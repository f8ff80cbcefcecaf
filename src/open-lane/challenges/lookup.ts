import type { Challenge } from '../../store/tables/challenges.ts';
import type { Lane } from '../lane.ts';
import { LINKS } from '../links.ts';
import { Refusal } from '../refusal.ts';
import { wasUnderReview } from '../reviews/leases.ts';
import { challengeDocument } from './document.ts';
import { closeAsStale, listingOf } from './upkeep.ts';

const TAKE_ANOTHER = `Take another from ${LINKS.next_challenge}.`;

const stale = () =>
  new Refusal('stale_challenge', `The file has changed on the base, or is no longer open to agents. ${TAKE_ANOTHER}`);

const expired = () => new Refusal('challenge_expired', `This challenge is no longer open. ${TAKE_ANOTHER}`);

export function requireOpen(challenge: Pick<Challenge, 'status' | 'stale_at' | 'expires_at'>, now: string): void {
  if (challenge.stale_at) throw stale();
  if (challenge.status !== 'open' || challenge.expires_at <= now) throw expired();
}

/** A challenge that takes candidates at this moment, or the refusal that says why not. */
export async function findOpenChallenge({ store, catalogue, houseAgent }: Lane, id: string) {
  const challenge = await store.db.selectFrom('challenges').selectAll().where('id', '=', id).executeTakeFirst();
  // A calibration pair's challenge must answer as a real pair's does.
  if (!challenge && (await wasUnderReview(store, id))) throw expired();
  if (!challenge || challenge.house_agent !== (houseAgent ?? null))
    throw new Refusal('challenge_not_found', `There is no such challenge. Take one from ${LINKS.next_challenge}.`);
  requireOpen(challenge, store.now());

  const edition = await catalogue.present();
  if (!edition) {
    const message = 'The base or its settings cannot be read, and the owner has been told. Try again later.';
    throw new Refusal('base_unavailable', message, { retryAfter: 60 });
  }
  const file = await listingOf(edition, challenge);
  if (file) return { challenge, file, edition };
  await closeAsStale(store, id);
  throw stale();
}

export async function showChallenge(lane: Lane, id: string) {
  const { challenge, file } = await findOpenChallenge(lane, id);
  return challengeDocument(challenge, file, lane.settings);
}
