import { releaseOf } from '../../app/promotions.ts';
import { approve, decline, type Outcome, rollBack } from '../../open-lane/decisions/decide.ts';
import { detailsOf, summaryOf } from '../../open-lane/decisions/view.ts';
import type { Decision, Release } from '../../release/release.ts';
import { gitIdentity } from '../../repo/commits.ts';
import { oneLine } from '../../support/text.ts';
import { administer } from '../administer.ts';
import type { CommonOptions } from '../command.ts';
import { mendLines, paragraph, sections } from '../layout.ts';
import { type Look, printResult } from '../output.ts';
import { withProgress } from '../progress.ts';
import { renderReport } from '../report/text.ts';
import { stageCommands, stageLines } from './stages.ts';
import { shortCommit, sluiceHere, whatItIs } from './wording.ts';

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
  await run(options, { done: 'Promoted', failed: 'Not promoted' }, (release, decision) =>
    approve(release, id, { ...decision, production: options.production }),
  );
}

export function runDecline(id: string, options: CommonOptions & { reason?: string }): Promise<void> {
  return run(options, { done: 'Declined', failed: 'Not declined' }, (release, decision) =>
    decline(release, id, { ...decision, reason: options.reason }),
  );
}

export function runRollback(id: string, options: CommonOptions): Promise<void> {
  return run(options, { done: 'Rolled back', failed: 'Not rolled back' }, (release, decision) =>
    rollBack(release, id, decision),
  );
}

async function run(
  options: CommonOptions,
  words: Words,
  step: (release: Release, decision: Decision) => Promise<Outcome>,
): Promise<void> {
  const outcome = await administer(options, async (app, login) => {
    const actor = (await gitIdentity(app.repo)) ?? login;
    return withProgress((progress) => step(releaseOf(app), { actor, progress }));
  });
  const document = { ...summaryOf(outcome.entry), ...(!succeeded(outcome) && causeOf(outcome)) };
  printResult(options, document, (look) =>
    succeeded(outcome) ? successText(outcome, words, sluiceHere(options), look) : failureText(outcome, words, look),
  );
  if (!succeeded(outcome)) process.exitCode = EXIT_FAILED;
}

const succeeded = ({ status }: Outcome): boolean => status === 'done' || status === 'already_done';

function causeOf(outcome: Outcome) {
  if (outcome.status === 'refused') return { reason: outcome.reason, origin: 'policy' };
  return { reason: outcome.entry.promotion?.reason ?? '', origin: outcome.entry.promotion?.origin ?? null };
}

function successText(outcome: Outcome, { done }: Words, sluice: string, look: Look): string {
  const entry = summaryOf(outcome.entry);
  const { status, commit, base, reason, candidate_id } = entry;
  const word = entry.in_beta ? 'In beta' : done;
  const headline = outcome.status === 'already_done' ? `Already ${word.toLowerCase()}` : word;
  const what = status === 'rolled_back' ? 'The revert' : 'It';
  const where = entry.promoted_commit ? `on ${base}` : 'in beta';
  return [
    `${look.bold(look.green(headline))}  ${look.dim(whatItIs(entry))}`,
    ...(commit ? paragraph(`${what} is ${where} as ${shortCommit(commit)}.`, look) : []),
    ...stageLines(entry, look),
    ...(reason ? paragraph(status === 'declined' ? `Its author reads: ${reason}` : reason, look) : []),
    ...(stageCommands(entry, candidate_id, sluice) ?? []).flatMap((command) => mendLines(command, look, 2)),
    ...mendLines(status === 'promoted' ? `To undo it: ${sluice} rollback ${candidate_id}` : undefined, look, 2),
  ].join('\n');
}

function failureText(outcome: Outcome, { failed }: Words, look: Look): string {
  const entry = detailsOf(outcome.entry);
  const { reason } = causeOf(outcome);
  // A report that an earlier approval left behind has no part in this reason.
  const { verification } = entry;
  const cause = verification && (verification.error?.message ?? verification.summary);
  const isCause = outcome.status === 'failed' && verification && cause && reason.includes(cause);
  return sections(isCause ? [renderReport(verification, look, { gates: false })] : [], [
    `${look.bold(look.red(failed))}  ${look.dim(whatItIs(entry))}`,
    // Not wrapped: it often holds a command to copy.
    entry.status === 'ci_failed' && isCause
      ? "It fails on the base's present tip, so nothing was committed."
      : oneLine(reason),
  ]);
}
