import { type Kysely, sql } from 'kysely';
import type { Database } from '../schema.ts';
import { keepSums, type Share } from '../sums.ts';
import { required } from './columns.ts';

const TOTALS = [
  'entries',
  'points',
  'contrib_points',
  'review_points',
  'calibration',
  'strikes',
  'accepted',
  'promoted',
] as const;

/** Triggers keep these, so that no request has to count history. */
export interface TallyTables {
  tallies: {
    /**
     * Counted by triggers: candidates by `status` and `reject_code`, and `judged` and `accepted` by model; agents by
     * `address`; `bytes` by table; `funnel`, but for its `issued`. Added to by code: that, `runs` and `run_ms`.
     */
    kind: 'status' | 'reject_code' | 'judged' | 'accepted' | 'address' | 'bytes' | 'funnel' | 'runs' | 'run_ms';
    name: string;
    amount: number;
  };
  /** The sums of an agent's ledger. `promoted` includes what was rolled back. */
  totals: { agent_id: string; period: 'all' | 'week' } & Record<(typeof TOTALS)[number], number>;
}

const count = (kind: string, name: string, where?: string): Share => ({
  keys: [`'${kind}'`, name],
  amounts: ['1'],
  where,
});

const lengthOf = (...columns: string[]) => columns.map((name) => `coalesce(octet_length(this.${name}), 0)`).join(' + ');

/** For each table that strangers can add to: what a row takes with its indexes, and the columns that vary. */
const SIZES: Partial<Record<keyof Database, [fixed: number, ...columns: string[]]>> = {
  agents: [800, 'capabilities', 'model'],
  agent_addresses: [300],
  webhooks: [300, 'url'],
  ledger: [200, 'subject'],
  challenges: [500, 'source', 'tests_hint', 'task_extra'],
  declines: [150, 'body'],
  candidates: [1000, 'body', 'content', 'tests', 'report', 'diff', 'explanation', 'masked', 'client_submission_id'],
  promotions: [600, 'proposal', 'report'],
  entrants: [150],
  review_tasks: [600],
  review_answers: [200, 'body'],
  reviews: [120, 'fields'],
  board_posts: [700, 'title', 'body', 'fields', 'client_post_id'],
  board_terms: [80, 'term', 'term'],
  board_votes: [120],
};

const MODEL = `coalesce((select model from agents where agents.id = this.agent_id), '')`;
const OF_CANDIDATE = `this.subject_id like 'cand%'`;

const COUNTS: Partial<Record<keyof Database, Share[]>> = {
  agent_addresses: [count('address', 'this.address')],
  candidates: [
    count('status', 'this.status'),
    count('reject_code', 'this.reject_code', 'this.reject_code is not null'),
    count('judged', MODEL, `this.judged_at is not null and coalesce(this.reject_code, '') <> 'runner_error'`),
    count('accepted', MODEL, 'this.judged_at is not null and this.reject_code is null'),
    // Room for the report, the diff and the masked text, which must be stored whatever the quota says by then.
    {
      keys: [`'bytes'`, `'verdicts'`],
      amounts: [`8192 + 3 * (${lengthOf('content', 'tests')})`],
      where: `this.status in ('quarantined', 'validating')`,
    },
  ],
  // A candidate is selected once, by a tournament or by the owner.
  selections: [
    count('funnel', `'selected'`),
    {
      keys: [`'funnel'`, `'selected'`],
      amounts: ['-1'],
      where: `exists (select 1 from promotions where subject_id = this.candidate_id and status <> 'declined')`,
      isCorrection: true,
    },
  ],
  promotions: [
    count(
      'funnel',
      `'selected'`,
      `${OF_CANDIDATE} and this.status <> 'declined' and not exists (select 1 from selections where candidate_id = this.subject_id)`,
    ),
    count(
      'funnel',
      `'reverted'`,
      `${OF_CANDIDATE} and this.status = 'rolled_back' and this.promoted_commit is not null`,
    ),
  ],
};

function sizeOf(table: keyof Database): Share[] {
  const [fixed, ...columns] = SIZES[table] ?? [];
  if (!fixed) return [];
  const amounts = [columns.length > 0 ? `${fixed} + ${lengthOf(...columns)}` : `${fixed}`];
  return [{ keys: [`'bytes'`, `'${table}'`], amounts, where: table === 'promotions' ? OF_CANDIDATE : undefined }];
}

export async function createTallies(db: Kysely<Database>): Promise<void> {
  await db.schema
    .createTable('tallies')
    .addColumn('kind', 'text', required)
    .addColumn('name', 'text', required)
    .addColumn('amount', 'integer', required)
    .addPrimaryKeyConstraint('one_tally_per_name', ['kind', 'name'])
    .execute();
  await sql`create index crowded_addresses on tallies (amount desc, name) where kind = 'address'`.execute(db);
  const target = { table: 'tallies' as const, keys: ['kind', 'name'], amounts: ['amount'] };
  for (const source of Object.keys({ ...SIZES, ...COUNTS }) as (keyof Database)[]) {
    await keepSums(db, target, source, [...sizeOf(source), ...(COUNTS[source] ?? [])]);
  }
  await sql`insert into tallies select 'funnel', 'issued', count(*) from events where name = 'contrib.challenge.issued'`.execute(
    db,
  );
}

export async function createTotals(db: Kysely<Database>): Promise<void> {
  await db.schema
    .alterTable('ledger')
    .addColumn('in_week', 'integer', (column) => column.notNull().defaultTo(1))
    .execute();
  await sql`create index ledger_of_week on ledger (at) where in_week = 1`.execute(db);
  const keyed = db.schema
    .createTable('totals')
    .addColumn('agent_id', 'text', required)
    .addColumn('period', 'text', required)
    .addPrimaryKeyConstraint('one_total_per_period', ['agent_id', 'period']);
  await TOTALS.reduce((table, name) => table.addColumn(name, 'integer', required), keyed).execute();
  await sql`create index totals_by_points on totals (period, points desc, agent_id) where entries > 0`.execute(db);

  const times = (event: string) => `case when this.event = '${event}' then 1 else 0 end`;
  const amounts = [
    '1',
    'this.contrib_points + this.review_points',
    ...['contrib_points', 'review_points', 'calibration', 'strikes'].map((name) => `this.${name}`),
    ...['validated', 'promoted'].map(times),
  ];
  await keepSums(db, { table: 'totals', keys: ['agent_id', 'period'], amounts: [...TOTALS] }, 'ledger', [
    { keys: ['this.agent_id', `'all'`], amounts },
    { keys: ['this.agent_id', `'week'`], amounts, where: 'this.in_week = 1' },
  ]);
}
