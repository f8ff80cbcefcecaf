import type { Change, ChangedFile } from '../../repo/change.ts';
import { isRegular, type Tree } from '../../repo/tree.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Analysis } from './analysis.ts';
import type { ImportTarget, Language } from './language.ts';

/** A changed file in a language that Sluice reads, with an analysis of each side that is a regular file. */
export interface InspectedSource {
  file: ChangedFile;
  language: Language;
  before?: Analysis;
  after?: Analysis;
}

/** The files of one language, as they are before or after a change. */
export interface Modules {
  resolve(specifier: string, from: string): Promise<ImportTarget>;
  /** Undefined for a path that is no regular file, is too large, or comes after the bound on files to read. */
  analyse(paths: string[]): Promise<(Analysis | undefined)[]>;
  /** The regular files that `analyse` has left out for one of those limits. */
  unread: ReadonlySet<string>;
}

export interface BothSides {
  before: Modules;
  after: Modules;
}

interface Context {
  change: Change;
  base: { tree: Tree };
  sandbox: Sandbox;
}

const MAX_FILES = 500;
const MAX_FILE_BYTES = 1024 * 1024;

/** Files outside the change are analysed when they are first asked for, and once for both sides. */
function modulesOf(language: Language, sources: InspectedSource[], { change, base, sandbox }: Context): BothSides {
  const { tree } = base;
  const changed = new Map(change.files.map((file) => [file.path, file]));
  const inspected = new Map(sources.map((source) => [source.file.path, source]));
  const unchanged = new Map<string, Analysis | undefined>();

  async function load(paths: string[]): Promise<void> {
    const wanted = [...new Set(paths)]
      .filter((path) => {
        const entry = tree.entries.get(path);
        return entry && isRegular(entry) && entry.size <= MAX_FILE_BYTES && !changed.has(path) && !unchanged.has(path);
      })
      .slice(0, MAX_FILES - unchanged.size);
    const analyses = await language.analyse(await tree.readTexts(wanted), { sandbox, tree });
    for (const [index, path] of wanted.entries()) unchanged.set(path, analyses[index]);
  }

  const side = (name: keyof BothSides, unread = new Set<string>()): Modules => ({
    unread,
    resolve: (specifier, from) =>
      language.resolveImport(specifier, from, {
        tree,
        exists: (path) => (changed.has(path) ? !!changed.get(path)?.[name] : tree.entries.has(path)),
      }),
    async analyse(paths) {
      await load(paths);
      for (const path of paths) {
        const entry = tree.entries.get(path);
        if (entry && isRegular(entry) && !changed.has(path) && !unchanged.has(path)) unread.add(path);
      }
      return paths.map((path) => inspected.get(path)?.[name] ?? unchanged.get(path));
    },
  });
  return { before: side('before'), after: side('after') };
}

export function modulesOfChange(sources: InspectedSource[], context: Context): (language: Language) => BothSides {
  const byLanguage = new Map<Language, BothSides>();
  return (language) => {
    const sides = byLanguage.get(language) ?? modulesOf(language, sources, context);
    byLanguage.set(language, sides);
    return sides;
  };
}
