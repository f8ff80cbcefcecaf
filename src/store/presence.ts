import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kysely } from 'kysely';
import type { Database } from './schema.ts';

const PATIENCE_MS = 2000;

export interface Presence {
  /** `silent` after two seconds, which a database that is only busy may be too. */
  check(): Promise<'answers' | 'fails' | 'silent'>;
  /** Tells when it begins to fail, and when it answers again. Returns a function that stops listening. */
  onChange(listener: (answers: boolean) => void): () => void;
}

export function presenceOf(db: Kysely<Database>): Presence {
  const changes = new EventEmitter();
  let answered = true;
  // Callers share one query, or those that meet a silent database would pile up in its pool.
  let asking: ReturnType<typeof ask> | undefined;

  async function ask(): Promise<'answers' | 'fails'> {
    const answers = await db
      .selectFrom('migrations')
      .select('version')
      .limit(1)
      .execute()
      .then(Boolean, () => false);
    if (answers !== answered) changes.emit('change', answers);
    answered = answers;
    asking = undefined;
    return answers ? 'answers' : 'fails';
  }

  return {
    check() {
      asking ??= ask();
      return Promise.race([asking, sleep(PATIENCE_MS, 'silent' as const, { ref: false })]);
    },
    onChange(listener) {
      changes.on('change', listener);
      return () => changes.off('change', listener);
    },
  };
}
