import { posix } from 'node:path';
import { z } from 'zod';
import type { Tree } from '../../../repo/tree.ts';
import { readSettings } from '../json-manifest.ts';

const MAX_EXTENDS = 5;

const tsconfig = z.object({
  extends: z.union([z.string(), z.array(z.string())]).default([]),
  references: z.array(z.object({ path: z.string() })).default([]),
  compilerOptions: z
    .object({ baseUrl: z.string().optional(), paths: z.record(z.string(), z.array(z.string())).optional() })
    .default({}),
});

/** The folders that hold a path, the nearest first. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [folder] : [folder, ...foldersAbove(folder)];
}

/** What a map whose keys may hold one `*` makes of a specifier. */
export function expand(specifier: string, patterns: [pattern: string, targets: string[]][]): string[] {
  return patterns.flatMap(([pattern, targets]) => {
    const [start = '', end] = pattern.split('*');
    if (end === undefined) return pattern === specifier ? targets : [];
    if (!specifier.startsWith(start) || !specifier.endsWith(end)) return [];
    return targets.map((target) =>
      target.replaceAll('*', () => specifier.slice(start.length, specifier.length - end.length)),
    );
  });
}

/** The paths that the base's `paths` and `baseUrl` settings give a specifier. */
export async function aliasedPaths(specifier: string, from: string, tree: Tree): Promise<string[]> {
  async function pathsIn(file: string, depth: number): Promise<string[]> {
    const settings = depth <= MAX_EXTENDS ? await readSettings(tree, file, tsconfig) : undefined;
    if (!settings) return [];
    const folder = posix.dirname(file);
    const { baseUrl, paths = {} } = settings.compilerOptions;
    const own = [...expand(specifier, Object.entries(paths)), ...(baseUrl ? [specifier] : [])];
    const related = [settings.extends, settings.references.map(({ path }) => path)].flat();
    const inherited = related.map((name) =>
      pathsIn(posix.join(folder, name.replace(/(\.json)?$/, '.json')), depth + 1),
    );
    return [...own.map((path) => posix.join(folder, baseUrl ?? '.', path)), ...(await Promise.all(inherited)).flat()];
  }

  const files = foldersAbove(from).flatMap((folder) =>
    ['tsconfig.json', 'jsconfig.json'].map((name) => posix.join(folder, name)),
  );
  return (await Promise.all(files.map((file) => pathsIn(file, 0)))).flat();
}
