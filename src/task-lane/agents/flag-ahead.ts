import { isAsset } from '../../engine/scan-commit.ts';
import { piecesOf, scanForSecrets } from '../../engine/secrets.ts';
import { readInBatches } from '../../engine/workspace/write-tree.ts';
import { textOf } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import { flag } from '../flagged.ts';
import type { Turn } from '../turn.ts';

type Texts = { path: string; text: string }[];

/** Flags the secrets in all that a model could be shown: the base's files, the task's own, and its words. */
export async function flagSecretsAhead({ repo, base, draft, hold }: Turn): Promise<void> {
  const sandbox = await base.sandbox();
  const certainIn = async (texts: Texts) =>
    (await scanForSecrets(texts, sandbox)).map((matches) => matches.filter(({ certain }) => certain));

  // Only the paths are kept, since a fact is written to disk.
  const holders = await base.fact(['paths with secrets'], async () => {
    const paths: string[] = [];
    for await (const batch of readInBatches(repo, base.tree, [...base.tree.entries.keys()])) {
      const files = batch.filter((file) => isRegular(file) && !isAsset(file));
      const found = await certainIn(files.map((file) => ({ path: file.path, text: textOf(file) })));
      paths.push(...files.flatMap(({ path }, at) => (found[at]?.length ? path : [])));
    }
    return paths;
  });

  const { title, description, rules } = hold.task;
  const found = await certainIn([
    ...(await base.tree.readTexts(holders)),
    ...draft.change().files.flatMap(({ path, after }) => (after ? { path, text: textOf(after) } : [])),
    { path: 'the task', text: [title, description, ...rules].join('\n') },
  ]);
  const flagged = flag(hold.task, found.flat().flatMap(piecesOf));
  if (flagged.length > hold.task.flagged.length) await hold.save({ flagged });
}
