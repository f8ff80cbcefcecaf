import { plural } from '../../support/text.ts';
import { editsIn } from './edits.ts';
import { percent, type Rating } from './part.ts';
import type { Revision } from './revisions.ts';

const MASS_RENAMING = 4;
/** For a change that does nothing else. It outweighs all that better names can earn. */
const RENAMING_PENALTY = 0.5;

export function rateDiff(revisions: readonly Revision[]): Rating {
  const { edited, reformatted, renamed, oldNames } = editsIn(revisions);
  const lines = Math.max(1, edited + reformatted + renamed);
  const renaming = oldNames.size >= MASS_RENAMING ? renamed / lines : 0;
  const faults = [
    ...(reformatted > 0 ? [`${percent(reformatted / lines)} of the changed lines only reformat`] : []),
    ...(renaming > 0 ? [`${percent(renaming)} of the changed lines only swap ${plural(oldNames.size, 'name')}`] : []),
  ];
  return {
    value: 1 - reformatted / lines - RENAMING_PENALTY * renaming,
    reason: faults.join('; ') || 'no reformatting or mass renaming',
  };
}
