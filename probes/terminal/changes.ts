import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import type { Written } from '../../src/task-lane/agents/terminal.ts';

/** What tools leave behind, also in a repository that has no .gitignore. */
const LEFTOVERS = ['.git', 'node_modules', '__pycache__', '.*_cache', '.phpunit.*cache', '.nyc_output', '.coverage'];

type Rules = { folder: string; rules: Ignore }[];

/** The tracked files that were written or removed since `started`, and the new ones that git would not ignore. */
export function changesSince(started: number, tracked: string[]): Written[] {
  const isTracked = new Set(tracked);
  const found = new Set(walk('', [{ folder: '', rules: ignore().add(LEFTOVERS) }], parentsOf(tracked), isTracked));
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

function parentsOf(paths: string[]): Set<string> {
  return new Set(paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))));
}

function* walk(folder: string, outer: Rules, parents: Set<string>, tracked: Set<string>): Generator<string> {
  const entries = readdirSync(folder || '.', { withFileTypes: true });
  const hasRules = entries.some((entry) => entry.name === '.gitignore' && entry.isFile());
  const own = hasRules
    ? [{ folder, rules: ignore({ ignorecase: false }).add(readFileSync(`${folder}.gitignore`, 'utf8')) }]
    : [];
  const rules = [...own, ...outer];
  for (const entry of entries) {
    const path = folder + entry.name;
    if (entry.isDirectory()) {
      if (parents.has(`${path}/`) || !isIgnored(`${path}/`, rules)) yield* walk(`${path}/`, rules, parents, tracked);
    } else if (tracked.has(path) || ((entry.isFile() || entry.isSymbolicLink()) && !isIgnored(path, rules))) yield path;
  }
}

/** The nearest file that has a word on the path decides. */
function isIgnored(path: string, all: Rules): boolean {
  for (const { folder, rules } of all) {
    const relative = path.slice(folder.length);
    const { ignored = false, unignored = false } = ignore.isPathValid(relative) ? rules.test(relative) : {};
    if (ignored || unignored) return ignored;
  }
  return false;
}
