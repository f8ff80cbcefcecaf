import type { Settings } from '../../config/settings.ts';
import type { Reader } from '../../store/store.ts';
import { decideTournament } from '../tournament/decide.ts';
import type { Pair } from '../tournament/match.ts';
import { readTournament, type TournamentState } from '../tournament/state.ts';
import { activeReviewers } from './reviewers.ts';

/** One review that a match needs and that nobody is working on. */
export interface Vacancy {
  challengeId: string;
  pair: Pair;
  tournament: TournamentState;
}

/** The challenge that expires first comes first. */
async function vacancies(reader: Reader, settings: Settings): Promise<Vacancy[]> {
  const challenges = await reader.db
    .selectFrom('challenges')
    .select('id')
    .where('status', '=', 'reviewing')
    .where('expires_at', '>', reader.now)
    .orderBy('expires_at')
    .execute();
  const found: Vacancy[] = [];
  for (const { id } of challenges) {
    const tournament = await readTournament(reader, settings, id);
    const standing = decideTournament(tournament);
    for (const { pair, wanted } of standing.status === 'playing' ? standing.matches : []) {
      const length = wanted - tournament.leasesOf(pair);
      found.push(...Array.from({ length }, () => ({ challengeId: id, pair, tournament })));
    }
  }
  return found;
}

/** The challenges with a match that no recently active reviewer can add to. */
export async function challengesLackingReviewers(reader: Reader, settings: Settings): Promise<string[]> {
  const stalled = (await vacancies(reader, settings)).filter(({ tournament, pair }) => !tournament.canGrow(pair));
  return [...new Set(stalled.map(({ challengeId }) => challengeId))];
}

/** The pair for a reviewer, after one has been left for each waiting reviewer of a higher rank. */
export async function vacancyFor(reader: Reader, settings: Settings, agentId: string): Promise<Vacancy | undefined> {
  const free = await vacancies(reader, settings);
  const fits = (id: string) => (vacancy: Vacancy) => vacancy.tournament.mayReview(id, vacancy.pair);
  const reviewers = await activeReviewers(reader);
  const rank = reviewers.find(({ id }) => id === agentId)?.rank ?? 0;
  for (const { id } of reviewers.filter((other) => other.isWaiting && other.rank > rank)) {
    const theirs = free.filter(fits(id));
    const reserved = theirs.find((vacancy) => !fits(agentId)(vacancy)) ?? theirs.at(-1);
    if (reserved) free.splice(free.indexOf(reserved), 1);
  }
  return free.find(fits(agentId));
}
