import { sql } from 'kysely';
import { SluiceError } from '../support/errors.ts';
import { oneLine, someOf } from '../support/text.ts';
import type { Reader } from './store.ts';

const TABLES = { cand: 'candidates', task: 'tasks', pr: 'tasks', promo: 'promotions' } as const;

/** The candidate or task meant by its own id or its promotion's, or by the start of either, with or without the prefix. */
export async function findSubjectId({ db }: Pick<Reader, 'db'>, given: string): Promise<string> {
  const [, kind, digits] = given.trim().match(/^(?:sluice\/)?(?:([a-z]+)_)?([0-9a-f]{4,64})$/) ?? [];
  const ids = new Set<string>();
  for (const [prefix, table] of Object.entries(TABLES)) {
    if (!digits || (kind && kind !== prefix)) continue;
    const start = `${prefix}_${digits}`;
    const rows = await db
      .selectFrom(table)
      .select(sql.ref<string>(table === 'promotions' ? 'subject_id' : 'id').as('subject'))
      // A range, which the key's index serves. No digit of an id sorts after "g".
      .where('id', '>=', start)
      .where('id', '<', `${start}g`)
      .execute();
    for (const { subject } of rows) ids.add(subject);
  }
  const [id, another] = ids;
  if (another) throw new SluiceError(`${given} could mean ${someOf([...ids])}.`, { mend: 'Give more of the id.' });
  if (id) return id;
  throw new SluiceError(`There is no candidate, task or promotion "${oneLine(given, 80)}".`, {
    mend: 'Give an id from `sluice queue`, or at least its first four digits.',
  });
}

export const isTaskId = (subjectId: string): boolean => /^(task|pr)_/.test(subjectId);
