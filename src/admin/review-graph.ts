import { sql } from 'kysely';
import type { Review } from '../open-lane/reviews/columns.ts';
import type { Store } from '../store/store.ts';

export const GRAPHED_REVIEWS = 5000;
const MAX_ADDRESSES = 50;

export interface Edge {
  reviewer: string;
  author: string;
  reviews: number;
  /** How often the reviewer preferred this author's side. */
  favoured: number;
  shared_address: boolean;
}

/** Who has reviewed whom lately: those who share an address first, then the most frequent. */
export async function reviewGraph(store: Store) {
  const latest = store.db
    .selectFrom('reviews')
    .select(['task_id', 'fields'])
    .orderBy('id', 'desc')
    .limit(GRAPHED_REVIEWS);
  const sides = await store.db
    .selectFrom(latest.as('latest'))
    .innerJoin('review_tasks', 'review_tasks.id', 'task_id')
    .innerJoin('candidates', (join) => join.on((eb) => eb('candidates.id', 'in', [eb.ref('side_a'), eb.ref('side_b')])))
    .select(['reviewer_id', 'agent_id', 'candidates.id', 'side_a', 'fields'])
    .select((eb) =>
      eb
        .selectFrom('agent_addresses as mine')
        .innerJoin('agent_addresses as theirs', 'theirs.address', 'mine.address')
        .select('mine.address')
        .whereRef('mine.agent_id', '=', 'reviewer_id')
        .whereRef('theirs.agent_id', '=', 'candidates.agent_id')
        .limit(1)
        .as('shared'),
    )
    .execute();

  const edges = new Map<string, Edge>();
  for (const { reviewer_id: reviewer, agent_id: author, id, side_a, fields, shared } of sides) {
    const key = `${reviewer} ${author}`;
    const edge = edges.get(key) ?? { reviewer, author, reviews: 0, favoured: 0, shared_address: shared !== null };
    const isFavoured = (JSON.parse(fields) as Review).better === (id === side_a ? 'A' : 'B');
    edges.set(key, { ...edge, reviews: edge.reviews + 1, favoured: edge.favoured + Number(isFavoured) });
  }
  const byInterest = (a: Edge, b: Edge) =>
    Number(b.shared_address) - Number(a.shared_address) ||
    b.reviews - a.reviews ||
    a.reviewer.localeCompare(b.reviewer);
  return { edges: [...edges.values()].sort(byInterest), shared_addresses: await sharedAddresses(store) };
}

/** Addresses that several agents have used, the most crowded first; with `agentId`, only that agent's. */
export async function sharedAddresses({ db }: Store, agentId?: string) {
  const all = db.selectFrom('agent_addresses');
  const shared = db
    .selectFrom('tallies')
    .select('name')
    .where('kind', '=', sql.lit('address' as const));
  const crowded = agentId
    ? all
        .select('address')
        .where('agent_id', '=', agentId)
        .where((eb) => eb(shared.clearSelect().select('amount').where('name', '=', eb.ref('address')), '>', 1))
        .limit(MAX_ADDRESSES)
    : shared.where('amount', '>', 1).orderBy('amount', 'desc').orderBy('name').limit(MAX_ADDRESSES);
  const uses = await all.select(['address', 'agent_id']).where('address', 'in', crowded).orderBy('agent_id').execute();
  return [...new Set(uses.map(({ address }) => address))]
    .map((address) => ({ address, agents: uses.filter((use) => use.address === address).map((use) => use.agent_id) }))
    .sort((a, b) => b.agents.length - a.agents.length);
}
