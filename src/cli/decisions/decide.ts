import { releaseOf } from '../../app/promotions.ts';
import type { Report } from '../../engine/report.ts';
import { candidateSubject } from '../../open-lane/decisions/decide.ts';
import { detailsOf, summaryOf } from '../../open-lane/decisions/view.ts';
import {
  approveSubject,
  type Decidable,
  declineSubject,
  type Outcome,
  rollBackSubject,
  type Subject,
} from '../../release/decide.ts';
import type { Decision, Release } from '../../release/release.ts';
import { gitIdentity } from '../../repo/commits.ts';
import { findSubjectId, isTaskId } from '../../store/find-id.ts';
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

export async function runApprove(id: string, options: CommonOptions & { production?: boolean }): Promise<void> {
  process.once('SIGINT', () => {
    const ways = `\`sluice approve ${id}\` or the server's next start finishes it; \`sluice decline ${id}\` withdraws it`;
    process.stderr.write(
      `\n${oneLine(`Interrupted. If \`sluice queue\` lists the approval as unfinished, ${ways}.`)}\n`,
    );
    process.kill(process.pid, 'SIGINT');
  });
  await run(id, options, { done: 'Promoted', failed: 'Not promoted' }, (release, subject, decision) =>
    approveSubject(release, subject, { ...decision, production: options.production }),
  );
}

export function runDecline(id: string, options: CommonOptions & { reason?: string }): Promise<void> {
  return run(id, options, { done: 'Declined', failed: 'Not declined' }, (release, subject, decision) =>
    declineSubject(release, subject, { ...decision, reason: options.reason }),
  );
}

export function runRollback(id: string, options: CommonOptions): Promise<void> {
  return run(id, options, { done: 'Rolled back', failed: 'Not rolled back' }, (release, subject, decision) =>
    rollBackSubject(release, subject, decision),
  );
}

type Step = <Entry extends Decidable>(
  release: Release,
  subject: Subject<Entry>,
  decision: Decision,
) => Promise<Outcome<Entry>>;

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
    const outcome = await step(release, taskSubject(release, id), decision);
    const entry = taskSummary(outcome.entry, release.store.now());
    const { verification } = await taskDetails(release.store, id);
    return { id, what: oneLine(entry.title), outcome, entry, verification };
  }
  const outcome = await step(release, candidateSubject(release, id), decision);
  const entry = summaryOf(outcome.entry);
  return { id, what: whatItIs(entry), outcome, entry, verification: detailsOf(outcome.entry).verification };
}

async function run(given: string, options: CommonOptions, words: Words, step: Step): Promise<void> {
  const decided = await administer(options, async (app, login) => {
    const id = await findSubjectId(app.store, given);
    const actor = (await gitIdentity(app.repo)) ?? login;
    return withProgress((progress) => take(step, releaseOf(app), id, { actor, progress }));
  });
  const { outcome, entry } = decided;
  const succeeded = outcome.status === 'done' || outcome.status === 'already_done';
  printResult(options, { ...entry, ...(!succeeded && causeOf(decided)) }, (look) =>
    succeeded ? successText(decided, words, sluiceHere(options), look) : failureText(decided, words, look),
  );
  if (!succeeded) process.exitCode = EXIT_FAILED;
}

function causeOf({ outcome }: Decided) {
  if (outcome.status === 'refused') return { reason: outcome.reason, origin: 'policy' };
  return { reason: outcome.entry.promotion?.reason ?? '', origin: outcome.entry.promotion?.origin ?? null };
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
  const { reason } = causeOf(decided);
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
