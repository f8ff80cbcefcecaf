import { randomBytes } from 'node:crypto';

export function newId(
  prefix: 'ch' | 'cand' | 'rev' | 'pair' | 'promo' | 'post' | 'hook' | 'msg' | 'job' | 'req' | 'task' | 'pr',
): string {
  return `${prefix}_${randomBytes(8).toString('hex')}`;
}
