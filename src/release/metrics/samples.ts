import type { Reader, Transaction } from '../../store/store.ts';
import type { Sample } from './figures.ts';

/** For one promotion. Figures are cumulative, so dropping every other sample loses only detail. */
const MAX_SAMPLES = 4000;

/** Oldest first. */
export async function readSamples({ db }: Pick<Reader, 'db'>, promotionId: string): Promise<Sample[]> {
  const rows = await db
    .selectFrom('metric_samples')
    .selectAll()
    .where('promotion_id', '=', promotionId)
    .orderBy('at')
    .execute();
  const parsed = (figures: string | null) => JSON.parse(figures ?? 'null');
  return rows.map(({ at, beta, production, problem }) => ({
    at,
    beta: parsed(beta),
    production: parsed(production),
    problem,
  }));
}

/** Returns all the promotion's samples. */
export async function addSample(trx: Transaction, promotionId: string, sample: Sample): Promise<Sample[]> {
  const { at, beta, production, problem } = sample;
  await trx.db
    .insertInto('metric_samples')
    .values({
      promotion_id: promotionId,
      at,
      beta: beta && JSON.stringify(beta),
      production: production && JSON.stringify(production),
      problem,
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const samples = await readSamples(trx, promotionId);
  if (samples.length > MAX_SAMPLES) {
    const dropped = samples.slice(0, -1).flatMap((each, index) => (index % 2 === 1 ? each.at : []));
    await trx.db
      .deleteFrom('metric_samples')
      .where('promotion_id', '=', promotionId)
      .where('at', 'in', dropped)
      .execute();
  }
  return samples;
}
