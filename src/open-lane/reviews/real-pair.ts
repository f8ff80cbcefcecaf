import { randomInt } from 'node:crypto';
import { candidateIsTests } from '../../engine/challenges/types.ts';
import type { Reader } from '../../store/store.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import type { Tip } from '../files/tip.ts';
import { INCUMBENT, nextOrder } from '../tournament/match.ts';
import type { Exhibit, Side } from './document.ts';
import type { Vacancy } from './pool.ts';

export async function realPair(reader: Reader, tip: Tip, vacancy: Vacancy): Promise<Exhibit | undefined> {
  const { challengeId, pair, tournament } = vacancy;
  const challenge = await reader.db
    .selectFrom('challenges')
    .selectAll()
    .where('id', '=', challengeId)
    .executeTakeFirstOrThrow();
  const file = tip.files.find(({ path }) => path === challenge.path);
  if (!file) return undefined;
  const [a, b] = nextOrder(pair, tournament.ordersOf(pair), () => randomInt(2) === 0);
  const sideOf = (id: string) => readSide(reader, challenge, id, pair.includes(INCUMBENT));
  const sides: Exhibit['sides'] = [await sideOf(a), await sideOf(b)];
  return {
    kind: 'real',
    challengeId,
    pairKey: [challengeId, ...pair.toSorted()].join(' '),
    file,
    taskType: challenge.task_type,
    sides,
  };
}

/** The incumbent has no explanation and no new tests, so a candidate that meets it shows neither. */
async function readSide({ db }: Reader, challenge: Challenge, id: string, meetsIncumbent: boolean): Promise<Side> {
  if (id === INCUMBENT) return { is: id, source: challenge.source.toString() };
  const candidate = await db
    .selectFrom('candidates')
    .select(['content', 'tests', 'masked', 'explanation'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  const masked = new Map(JSON.parse(candidate.masked ?? '[]') as [string, string][]);
  const explanation = meetsIncumbent ? null : candidate.explanation;
  const testsFrom = (sent: Buffer | null) => masked.get(challenge.tests_path) ?? sent?.toString();
  // Here the tests are the whole of the work, so they cannot be held back.
  if (candidateIsTests(challenge.task_type)) {
    return { is: id, source: challenge.source.toString(), tests: testsFrom(candidate.content), explanation };
  }
  const source = masked.get(challenge.path) ?? candidate.content.toString();
  return { is: id, source, tests: meetsIncumbent ? null : testsFrom(candidate.tests), explanation };
}
