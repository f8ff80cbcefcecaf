import { resolve } from 'node:path';
import { checkBackup, restoreBackup } from '../admin/backup/restore.ts';
import { writeBackup } from '../admin/backup/write.ts';
import { storeOf } from '../app/app.ts';
import { dataDirOf } from '../repo/repository.ts';
import { noteWhereabouts } from '../store/whereabouts.ts';
import { oneLine, plural, someOf } from '../support/text.ts';
import { administer, loginName } from './administer.ts';
import type { CommonOptions } from './command.ts';
import { openContext } from './context.ts';
import { printResult } from './output.ts';

const contents = ({ rows, jobs, refs }: Record<'rows' | 'jobs' | 'refs', number>) =>
  `${plural(rows, 'row')}, ${plural(jobs, 'waiting job')} and ${plural(refs, 'git ref')}`;

export async function runBackup(file: string, options: CommonOptions): Promise<void> {
  const written = await administer(options, (app, actor) => writeBackup(app, resolve(file), actor));
  printResult(options, written, (look) =>
    [
      oneLine(
        `Wrote ${contents(written)} from ${written.database} to ${written.file} (${plural(written.bytes, 'byte')}).`,
      ),
      look.dim("It holds submissions as they arrived and webhooks' secrets, so keep it private."),
    ].join('\n'),
  );
}

export async function runRestore(file: string, options: CommonOptions): Promise<void> {
  const context = await openContext(options);
  const backup = await checkBackup(context.repo, resolve(file));
  // Not the whole app: a refused restore must not have joined this clone to those of a database in use.
  const store = await storeOf({ ...context, isRestoring: true });
  const restored = await restoreBackup({ ...context, store }, backup, loginName()).finally(store.close);
  await noteWhereabouts(dataDirOf(context.repo, context.settings), store);
  const { created_at, database, differing_refs: differing, base, base_lacks: lacks, newer_commits: newer } = restored;
  const lines = [
    `Restored ${contents(restored)}, as of ${created_at}, into ${database}.`,
    differing.length > 0 && `This clone had its own ${someOf(differing)}, which stayed as it was.`,
    lacks &&
      `${lacks.base} lacks commits that it had then. Before you serve, check it out and run: git merge ${lacks.commit}`,
    newer > 0 &&
      `The base has gained ${plural(newer, 'commit')} since. Sluice cannot roll back a promotion among those; use git revert.`,
    base === 'no_longer_remote' &&
      "The base is now this clone's own branch, and Sluice no longer pushes it to the remote.",
  ];
  printResult(options, restored, () => lines.flatMap((line) => (line ? oneLine(line) : [])).join('\n'));
}
