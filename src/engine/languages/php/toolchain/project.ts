import { posix } from 'node:path';
import { z } from 'zod';
import type { Tree } from '../../../../repo/tree.ts';
import { readSettings } from '../../json-manifest.ts';

export const SOURCE_FILE = /\.(php|phtml)$/;

const texts = z.union([z.string().transform((text) => [text]), z.array(z.string())]).catch([]);
const textsByName = z.record(z.string(), texts).catch({});
const anything = z.record(z.string(), z.unknown()).catch({});

export const autoloadSchema = z
  .object({ 'psr-4': textsByName, 'psr-0': textsByName, classmap: texts })
  .catch({ 'psr-4': {}, 'psr-0': {}, classmap: [] });
export type Autoload = z.infer<typeof autoloadSchema>;

const manifestSchema = z.object({
  require: anything,
  'require-dev': anything,
  autoload: autoloadSchema,
  'autoload-dev': autoloadSchema,
  scripts: textsByName,
  config: anything,
});

export interface Project {
  tree: Tree;
  manifest?: z.infer<typeof manifestSchema>;
  /** Composer's folders, from the root of the tree. */
  vendor: string;
  bin: string;
}

export async function readProject(tree: Tree): Promise<Project> {
  const manifest = await readSettings(tree, 'composer.json', manifestSchema);
  const folder = (setting: string) => z.string().safeParse(manifest?.config[setting]).data;
  const vendor = posix.join(folder('vendor-dir') ?? 'vendor', '.');
  return { tree, manifest, vendor, bin: posix.join(folder('bin-dir') ?? `${vendor}/bin`, '.') };
}

/** Requirements other than PHP itself and its extensions. */
export const packagesIn = (requirements: object): string[] =>
  Object.keys(requirements).filter((name) => name.includes('/'));
