import { releaseOf } from '../../app/promotions.ts';
import type { Report } from '../../engine/report.ts';
import { candidateSubject } from '../../open-lane/decisions/decide.ts';
import { detailsOf, summaryOf } from '../../open-lane/decisions/view.ts';
import { type Decidable, decide, type Outcome, type Step } from '../../release/decide.ts';
import { hasSucceeded } from '../../release/decisions/record.ts';
import { withdrawApprovals } from '../../release/decisions/withdraw.ts';
import type { Decision, Release } from '../../release/release.ts';
import { gitIdentity } from '../../repo/commits.ts';
import { findSubjectId, isTaskId } from '../../store/find-id.ts';
import type { StoredDecision } from '../../store/tables/decisions.ts';
import { oneLine } from '../../support/text.ts';
import { taskSubject } from '../../task-lane/decisions.ts';
import { taskDetails, taskSummary } from '../../task-lane/view.ts';
import { administer } from '../administer.ts';
import type { CommonOptions } from '../command.ts';
import { sluiceHere } from '../invocation.ts';
import { mendLines, paragraph, sections } from '../layout.ts';
import { type Look, printResult } from '../output.ts';
import { withProgress } from '../progress.ts';
import { renderReport } from '../report/text.ts';
import { stageCommands, stageLines } from './stages.ts';
import { type Promotable, shortCommit, whatItIs } from './wording.ts';

const EXIT_FAILED = 1;

interface Words {
  done: string;
  failed: string;
}

const WORDS: Record<Step, Words> = {
  approve: { done: 'Promoted', failed: 'Not promoted' },
  decline: { done: 'Declined', failed: 'Not declined' },
  rollback: { done: 'Rolled back', failed: 'Not rolled back' },
};

/** Ctrl-C takes an approval back, or a running server would land it within moments. */
async function interrupt(release: Release, stored: StoredDecision): Promise<void> {
  const { action, subject, actor } = stored;
  const withdrawal = { subject, actor, reason: `${actor} interrupted the approval.`, only: stored };
  const isWithdrawn =
    action === 'approve' &&
    (await release.store.transaction((trx) => withdrawApprovals(release, trx, withdrawal)).catch(() => false));
  const standing = isWithdrawn
    ? 'The approval is withdrawn.'
    : 'If `sluice queue` lists the decision as unfinished, a running server or the next decision finishes it.';
  process.stderr.write(`\nInterrupted. ${standing}\n`);
  process.kill(process.pid, 'SIGINT');
}

/** What came of a step, in the same terms for both lanes. */
interface Decided {
  id: string;
  what: string;
  outcome: Outcome<Decidable>;
  entry: Promotable;
  verification: Report | null;
}

async function take(step: Step, release: Release, id: string, decision: Decision): Promise<Decided> {
  if (isTaskId(id)) {
    const outcome = await decide(release, step, taskSubject(release, id), decision);
    const entry = taskSummary(outcome.entry, release.store.now());
    const { verification } = await taskDetails(release.store, id);
    return { id, what: oneLine(entry.title), outcome, entry, verification };
  }
  const outcome = await decide(release, step, candidateSubject(release, id), decision);
  const entry = summaryOf(outcome.entry);
  return { id, what: whatItIs(entry), outcome, entry, verification: detailsOf(outcome.entry).verification };
}

export async function runDecision(
  step: Step,
  given: string,
  options: CommonOptions & Pick<Decision, 'production' | 'reason' | 'settled'>,
): Promise<void> {
  const { production, reason, settled } = options;
  const decided = await administer(options, async (app, login) => {
    const release = releaseOf(app);
    const id = await findSubjectId(app.store, given);
    const actor = (await gitIdentity(app.repo)) ?? login;
    return withProgress((progress, say) => {
      const onStored = (stored: StoredDecision) => {
        process.once('SIGINT', () => interrupt(release, stored));
        if (stored.behind) say([`Stored as decision ${stored.id}, which waits for decision ${stored.behind}.`]);
      };
      return take(step, release, id, { actor, production, reason, settled, progress, onStored });
    });
  });
  const { outcome, entry } = decided;
  const succeeded = hasSucceeded(outcome);
  const cause = { reason: outcome.reason ?? '', origin: outcome.origin };
  printResult(options, { ...entry, ...(!succeeded && cause) }, (look) =>
    succeeded ? successText(decided, WORDS[step], sluiceHere(options), look) : failureText(decided, WORDS[step], look),
  );
  if (!succeeded) process.exitCode = EXIT_FAILED;
}

function successText({ id, what, outcome, entry }: Decided, { done }: Words, sluice: string, look: Look): string {
  const { status, commit, base, reason } = entry;
  const word = entry.in_beta ? 'In beta' : done;
  const headline = outcome.status === 'already_done' ? `Already ${word.toLowerCase()}` : word;
  const landed = status === 'rolled_back' ? 'The revert' : 'It';
  const where = entry.promoted_commit ? `on ${base}` : 'in beta';
  return [
    `${look.bold(look.green(headline))}  ${look.dim(what)}`,
    ...(commit ? paragraph(`${landed} is ${where} as ${shortCommit(commit)}.`, look) : []),
    ...stageLines(entry, look),
    ...(reason ? paragraph(status === 'declined' && !isTaskId(id) ? `Its author reads: ${reason}` : reason, look) : []),
    ...(stageCommands(entry, id, sluice) ?? []).flatMap((command) => mendLines(command, look, 2)),
    ...mendLines(status === 'promoted' ? `To undo it: ${sluice} rollback ${id}` : undefined, look, 2),
  ].join('\n');
}

function failureText(decided: Decided, { failed }: Words, look: Look): string {
  const { what, outcome, entry, verification } = decided;
  const reason = outcome.reason ?? '';
  // A report that an earlier approval left behind has no part in this reason.
  const cause = verification && (verification.error?.message ?? verification.summary);
  const isCause = outcome.status === 'failed' && verification && cause && reason.includes(cause);
  return sections(isCause ? [renderReport(verification, look, { gates: false })] : [], [
    `${look.bold(look.red(failed))}  ${look.dim(what)}`,
    // Not wrapped: it often holds a command to copy.
    entry.status === 'ci_failed' && isCause
      ? "It fails on the base's present tip, so nothing was committed."
      : oneLine(reason),
    ...(outcome.status === 'failed' && entry.status === 'rolled_back' ? ['It was rolled back from beta.'] : []),
  ]);
}
