export interface Pair<T> {
  before: T;
  after: T;
}

export async function both<T, Result>(
  { before, after }: Pair<T>,
  work: (each: T, name: keyof Pair<T>) => Promise<Result>,
): Promise<Pair<Result>> {
  const results = await Promise.all([work(before, 'before'), work(after, 'after')]);
  return { before: results[0], after: results[1] };
}
