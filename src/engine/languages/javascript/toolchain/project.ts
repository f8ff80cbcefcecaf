import { z } from 'zod';
import type { Tree } from '../../../../repo/tree.ts';
import { SluiceError } from '../../../../support/errors.ts';
import { oneLine } from '../../../../support/text.ts';

const strings = z
  .record(z.string(), z.unknown())
  .catch({})
  .transform(
    (record) =>
      new Map(Object.entries(record).filter((entry): entry is [string, string] => typeof entry[1] === 'string')),
  );

const manifestSchema = z.looseObject({
  name: z.string().optional().catch(undefined),
  main: z.string().optional().catch(undefined),
  packageManager: z.string().optional().catch(undefined),
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
  optionalDependencies: strings,
  peerDependencies: strings,
});

type Manifest = z.output<typeof manifestSchema>;

export interface Project {
  tree: Tree;
  /** Tracked files, but for installed packages. */
  paths: string[];
  manifest: Manifest;
  /** Of every kind. */
  dependencies: Map<string, string>;
  /** The text of the files whose paths match, joined. */
  textOf(paths: RegExp): Promise<string>;
}

export const SOURCE_FILE = /\.([cm]?[jt]s|[jt]sx)$/;

export async function readManifest(tree: Tree, path: string): Promise<Manifest> {
  const text = (await tree.readText(path)) ?? '{}';
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof SyntaxError ? oneLine(error.message, 200) : 'it is not an object';
    throw new SluiceError(`${path} on the base cannot be read: ${cause}.`, { mend: 'Commit a valid one.' });
  }
}

export async function readProject(tree: Tree): Promise<Project> {
  const manifest = await readManifest(tree, 'package.json');
  const { dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
  const paths = [...tree.entries.keys()].filter((path) => !/(^|\/)node_modules\//.test(path));
  return {
    tree,
    paths,
    manifest,
    dependencies: new Map([...peerDependencies, ...optionalDependencies, ...dependencies, ...devDependencies]),
    textOf: async (pattern) =>
      (await Promise.all(paths.filter((path) => pattern.test(path)).map((path) => tree.readText(path)))).join('\n'),
  };
}
