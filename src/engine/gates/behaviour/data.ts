import { type ChangedFile, textOf } from '../../../repo/change.ts';
import { isRegular, MODE } from '../../../repo/tree.ts';
import { outlinesOf, type Versions, withReader } from '../../behaviour/hosts.ts';
import { readersOf } from '../../evidence/file-kinds.ts';
import { languageOf } from '../../languages/index.ts';
import type { GateInput } from '../gate.ts';
import type { Source } from '../shared.ts';

const MAX_READERS = 5;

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
export async function readersToCall(
  { change, base }: GateInput,
  versions: Versions,
  data: readonly ChangedFile[],
): Promise<Source[]> {
  const readers = await readersOf(
    data.map(({ path }) => path),
    change,
    base,
  );
  const paths = [...new Set([...readers.values()].flat())].filter(
    (path) => !change.files.some((file) => file.path === path),
  );
  const sources: Source[] = [];
  if (paths.length === 0) return sources;
  for (const [path, outline] of await withReader(versions, [], (reader) =>
    outlinesOf(reader, paths.slice(0, MAX_READERS)),
  )) {
    const [language, content] = [languageOf(path), await base.tree.read(path)];
    const version = content && { mode: MODE.file, content };
    if (language)
      sources.push({
        language,
        path,
        file: { path, before: version, after: version },
        outlines: { before: outline, after: outline },
      });
  }
  return sources;
}
