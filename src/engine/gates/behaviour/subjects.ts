import { type ChangedFile, textOf } from '../../../repo/change.ts';
import { isRegular, MODE } from '../../../repo/tree.ts';
import type { Subject } from '../../behaviour/pair.ts';
import { readersOf } from '../../evidence/file-kinds.ts';
import { languageOf } from '../../languages/index.ts';
import type { InspectedSource } from '../../languages/modules.ts';
import { roleOf, withBaseSettings } from '../../roles.ts';
import type { GateInput } from '../gate.ts';

export type Source = Pick<InspectedSource, 'file' | 'language' | 'after'>;

const MAX_READERS = 5;

/** The changed source files that have code to call, and the base's suite. */
export async function sourcesToCall({ change, base, inspection, progress, testCommand, turn }: GateInput) {
  const suite = await base.suite({ command: testCommand, progress });
  const sources = (await inspection.sources()).filter(
    ({ file, after }) =>
      file.after &&
      isRegular(file.after) &&
      roleOf(file.path) === 'source' &&
      !suite.owns(file.path) &&
      (after?.status !== 'parsed' || after.hasRuntimeCode),
  );
  const shared = {
    turn,
    workspace: await base.workspace(),
    files: withBaseSettings(change.files),
    credentials: suite.facts.setup.credentials,
  };
  const subjectOf = ({ file, language }: Source): Subject => ({ ...shared, language, path: file.path });
  return { suite, sources, subjectOf };
}

const tokensOf = (version: ChangedFile['after']) =>
  version &&
  textOf(version)
    .match(/"(?:\\.|[^"\\])*"|\S/g)
    ?.join('');

/** Whether only a data file's mode has changed, or the layout of its JSON. */
export const holdsTheSame = ({ path, before, after }: ChangedFile): boolean =>
  !!before &&
  !!after &&
  isRegular(before) === isRegular(after) &&
  (before.content.equals(after.content) || (path.endsWith('.json') && tokensOf(before) === tokensOf(after)));

/** Source files that the change leaves alone but that name its data. What the data alters shows in their results. */
export async function readersToCall({ change, base }: GateInput, data: readonly ChangedFile[]): Promise<Source[]> {
  const readers = await readersOf(
    data.map(({ path }) => path),
    change,
    base,
  );
  const paths = [...new Set([...readers.values()].flat())].filter(
    (path) => !change.files.some((file) => file.path === path),
  );
  const sources: Source[] = [];
  for (const path of paths.slice(0, MAX_READERS)) {
    const [language, content] = [languageOf(path), await base.tree.read(path)];
    const version = content && { mode: MODE.file, content };
    if (language) sources.push({ language, file: { path, before: version, after: version } });
  }
  return sources;
}
