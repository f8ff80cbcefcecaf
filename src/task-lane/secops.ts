import { scanCommit } from '../engine/scan-commit.ts';
import { plural } from '../support/text.ts';
import { flag } from './flagged.ts';
import { itemOf } from './qa/gates.ts';
import { carryApprovalOver } from './qa/review.ts';
import { masked } from './task.ts';
import type { Result, Turn } from './turn.ts';

const MAX_ITEMS = 100;

/** SecOps's turn. It uses no model, and a scanner that fails throws. */
export async function secure(turn: Turn): Promise<Result> {
  const { repo, hold, base, progress } = turn;
  const refusal = await carryApprovalOver(turn);
  if (refusal) return refusal;

  progress({ type: 'step', text: 'Scanning' });
  const { findings, scanners, literals } = await scanCommit(repo, { base, commit: hold.task.tip });
  const items = findings
    .filter(({ blocking, isNew, isWaived }) => blocking || (isNew && !isWaived))
    .map((finding) => itemOf(finding.blocking ? finding : { ...finding, mend: undefined }, finding.blocking));
  const blocking = items.filter((item) => item.blocking).length;
  const found = blocking > 0 ? plural(blocking, 'finding blocks', 'findings block') : 'No finding blocks';
  const { id, title, description, rules, summary, report } = hold.task;
  const flagged = flag(hold.task, literals);
  return {
    judgement: {
      gate: 'secops',
      verdict: blocking > 0 ? 'changes_requested' : 'approved',
      summary: `${found} the change. Scanned with: ${scanners.join(', ')}.`,
      items: items.slice(0, MAX_ITEMS),
    },
    values: { flagged, ...masked({ id, flagged }, { title, description, rules, summary, report }) },
  };
}
