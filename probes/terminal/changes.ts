import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import type { Written } from '../../src/task-lane/agents/terminal.ts';
import { BUILT_IN_RULES, foldersOf, isIgnored, type Rules, rulesIn } from './ignored.ts';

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
