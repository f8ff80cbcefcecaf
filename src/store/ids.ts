import { randomUUID } from 'node:crypto';

export function newId(
  prefix: 'ch' | 'cand' | 'rev' | 'pair' | 'promo' | 'post' | 'hook' | 'msg' | 'job' | 'req' | 'task' | 'pr',
): string {
  // Both ends of a UUID are wholly random, and Node.js draws those in bulk.
  const uuid = randomUUID();
  return `${prefix}_${uuid.slice(0, 8)}${uuid.slice(-8)}`;
}
