import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import type { Written } from '../../src/task-lane/agents/terminal.ts';

/** What tools leave behind, also in a repository that has no .gitignore. */
const LEFTOVERS = ['.git', 'node_modules', '__pycache__', '.*_cache', '.phpunit.*cache', '.nyc_output', '.coverage'];

/** The nearest folder's come first. */
export type Rules = { folder: string; rules: Ignore }[];

const BUILT_IN_RULES: Rules = [{ folder: '', rules: ignore().add(LEFTOVERS) }];

/** `folder` ends in a slash, or is empty for the root. */
export function rulesIn(folder: string, outer: Rules): Rules {
  const file = `${folder}.gitignore`;
  const isPresent = existsSync(file) && lstatSync(file).isFile();
  return isPresent
    ? [{ folder, rules: ignore({ ignorecase: false }).add(readFileSync(file, 'utf8')) }, ...outer]
    : outer;
}

/** The nearest file that has a word on the path decides. */
export function isIgnored(path: string, all: Rules): boolean {
  for (const { folder, rules } of all) {
    const relative = path.slice(folder.length);
    const { ignored = false, unignored = false } = ignore.isPathValid(relative) ? rules.test(relative) : {};
    if (ignored || unignored) return ignored;
  }
  return false;
}

const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));

export function ignoresFile(path: string): boolean {
  return isIgnored(
    path,
    ['', ...foldersOf(path)].reduce((outer, folder) => rulesIn(folder, outer), BUILT_IN_RULES),
  );
}

/** The tracked files that were written or removed since `started`, and the new ones that git would not ignore. */
export function changesSince(started: number, tracked: string[]): Written[] {
  const found = new Set(walk('', BUILT_IN_RULES, new Set(tracked.flatMap(foldersOf)), new Set(tracked)));
  const written = [...found].flatMap((path): Written | [] => {
    const stat = lstatSync(path);
    if (stat.ctimeMs < started) return [];
    if (!stat.isFile()) return { path, kind: 'link' };
    return { path, kind: stat.mode & 0o100 ? 'executable' : 'file', base64: readFileSync(path, 'base64') };
  });
  return [
    ...tracked.filter((path) => !found.has(path)).map((path): Written => ({ path, kind: 'removed' })),
    ...written,
  ];
}

function* walk(folder: string, outer: Rules, parents: Set<string>, tracked: Set<string>): Generator<string> {
  const rules = rulesIn(folder, outer);
  for (const entry of readdirSync(folder || '.', { withFileTypes: true })) {
    const path = folder + entry.name;
    if (entry.isDirectory()) {
      if (parents.has(`${path}/`) || !isIgnored(`${path}/`, rules)) yield* walk(`${path}/`, rules, parents, tracked);
    } else if (tracked.has(path) || ((entry.isFile() || entry.isSymbolicLink()) && !isIgnored(path, rules))) yield path;
  }
}
