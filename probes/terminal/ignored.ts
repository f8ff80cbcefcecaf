import { existsSync, lstatSync, readFileSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';

/** What tools leave behind, also in a repository that has no .gitignore. */
const LEFTOVERS = ['.git', 'node_modules', '__pycache__', '.*_cache', '.phpunit.*cache', '.nyc_output', '.coverage'];

/** The nearest folder's come first. */
export type Rules = { folder: string; rules: Ignore }[];

export const BUILT_IN_RULES: Rules = [{ folder: '', rules: ignore().add(LEFTOVERS) }];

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

export const foldersOf = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));

export function ignoresFile(path: string): boolean {
  return isIgnored(
    path,
    ['', ...foldersOf(path)].reduce((outer, folder) => rulesIn(folder, outer), BUILT_IN_RULES),
  );
}
