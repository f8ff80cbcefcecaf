import { posix } from 'node:path';
import { contribute } from '../../house/contribute.ts';
import { findBase } from '../../repo/base-branch.ts';
import { readTree } from '../../repo/tree.ts';
import { oneLine, plural } from '../../support/text.ts';
import { pathInBase } from '../check/replacement.ts';
import { type Context, openContext } from '../context.ts';
import { sluiceHere } from '../invocation.ts';
import { paragraph, sections } from '../layout.ts';
import { type Look, printResult } from '../output.ts';
import { exitCodeFor, type HouseOptions, reportFailure, withHouseAgent } from './session.ts';

export interface ContributeOptions extends HouseOptions {
  file?: string;
  task?: string;
  attempts: number;
}

type Result = Omit<Awaited<ReturnType<typeof contribute>>, 'error'>;

async function pathOf({ repo }: Context, { file, url }: ContributeOptions): Promise<string | undefined> {
  if (file === undefined) return undefined;
  if (url) return posix.normalize(file);
  const tree = await readTree(repo, (await findBase(repo)).commit);
  return pathInBase(file, repo, tree, 'Name one file that is committed there.');
}

function render({ status, candidate_id, task_type, path, attempts }: Result, sluice: string, look: Look): string {
  const what = oneLine(`${task_type} of ${path}`);
  const id = oneLine(candidate_id ?? '');
  const tries = plural(attempts.length, 'try', 'tries');
  const headline = {
    proposed: `${look.green('Proposed')} ${id}, unreviewed: ${what}`,
    validated: `${look.green('Validated')} ${id}: ${what}`,
    declined: `${look.yellow('Declined')} by the model: ${what}`,
    rejected: `${look.red('Rejected')} after ${tries}: ${what}`,
    failed: `${look.red('Stopped')}: ${what}`,
  }[status];
  const shown = attempts.findLast((attempt) => !candidate_id || attempt.candidate_id === candidate_id);
  const next =
    status === 'proposed' ? ['show', 'approve'].map((verb) => `  ${look.cyan(`${sluice} ${verb} ${id}`)}`) : [];
  return sections([look.bold(headline), ...(shown ? paragraph(shown.summary, look, 2) : [])], next);
}

export async function runContribute(options: ContributeOptions): Promise<void> {
  const context = await openContext(options);
  const wish = { path: await pathOf(context, options), taskType: options.task, attempts: options.attempts };
  const { error, ...result } = await withHouseAgent(context, options, 'contributor', (work, tell) =>
    contribute(work, wish, ({ verdict, reject_code, summary }, number) =>
      tell(`Try ${number}: ${verdict}${reject_code ? ` (${reject_code})` : ''}. ${oneLine(summary, 300)}`),
    ),
  );
  const failure = reportFailure(error);
  const origin = result.candidate_id ? null : result.status === 'rejected' ? 'code' : failure.origin;
  printResult(options, { ...result, ...failure, origin }, (look) => render(result, sluiceHere(options), look));
  // Runs under way end with the process; their candidates have gone back to the queue.
  process.exit(result.candidate_id ? 0 : exitCodeFor(error));
}
