import type { Rating } from './part.ts';
import type { Revision } from './revisions.ts';

export function rateSize(revisions: readonly Revision[], isExplained: boolean): Rating {
  const bytes = (side: keyof Revision) => revisions.reduce((sum, each) => sum + Buffer.byteLength(each[side].text), 0);
  if (bytes('before') === 0) return { value: 1, reason: 'no incumbent grows' };
  const ratio = bytes('after') / bytes('before');
  const reason = `${ratio.toFixed(2)} times the incumbent's size`;
  if (ratio <= 2) return { value: ratio <= 1.2 ? 1 : 0.6, reason };
  return isExplained ? { value: 0.4, reason } : { value: 0, reason: `${reason}, unexplained` };
}
