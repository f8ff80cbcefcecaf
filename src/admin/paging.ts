import { invalid } from '../open-lane/refusal.ts';

/** Where a page of a list starts, and how long it is. `after` is the `next` of the page before. */
export interface PageRequest {
  after?: string;
  limit: number;
}

export interface Page<Row> {
  rows: Row[];
  /** Null on the last page. */
  next: string | null;
}

interface Query<Row> {
  limit(count: number): { execute(): Promise<Row[]> };
}

type Cursor<Row> = (row: Row) => string | number;

/** `rows` were read with a limit one higher, to learn whether more follow. */
export function pageFrom<Row>(rows: Row[], limit: number, cursorOf: Cursor<Row>): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), next: last ? String(cursorOf(last)) : null };
}

/** `query` is ordered, and starts after the cursor. Rows added meanwhile shift no later page. */
export async function pageOf<Row>(query: Query<Row>, limit: number, cursorOf: Cursor<Row>): Promise<Page<Row>> {
  return pageFrom(await query.limit(limit + 1).execute(), limit, cursorOf);
}

const unknownCursor = () => invalid({ field: 'after', message: 'must be the next of the page before' });

function numberIn(after: string): number {
  if (!/^\d{1,9}$/.test(after)) throw unknownCursor();
  return Number(after);
}

/** For the few lists whose cursor is a count of rows. */
export const offsetOf = (after = '0'): number => numberIn(after);

/** For lists in the order of a counter, newest first. */
export const serialBefore = (after?: string): number => (after ? numberIn(after) : 2 ** 31 - 1);

/** For lists in the order of (created_at, id), newest first. */
export const timeCursor = ({ created_at, id }: { created_at: string; id: string }): string => `${created_at}~${id}`;

export function timeBefore(after = '9999~'): [createdAt: string, id: string] {
  const [createdAt, id] = after.split('~');
  if (!createdAt || id === undefined) throw unknownCursor();
  return [createdAt, id];
}
