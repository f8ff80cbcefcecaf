import type { Transaction } from './store.ts';

interface AuditEntry {
  actor: string;
  /** Such as `approve` or `switch`. */
  action: string;
  /** The id or name of what was acted on. */
  subject: string;
  details?: Record<string, unknown>;
}

export async function recordAudit(
  trx: Transaction,
  { actor, action, subject, details = {} }: AuditEntry,
): Promise<void> {
  await trx.db
    .insertInto('audit_log')
    .values({ actor, action, subject, details: JSON.stringify(details), at: trx.now })
    .execute();
}
