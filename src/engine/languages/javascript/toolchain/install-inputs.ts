import { posix } from 'node:path';
import { unquoted } from '../../shell.ts';
import { INSTALL_SCRIPTS } from './detect.ts';
import type { Project } from './project.ts';
import { stepsOf, stepsOfScript, textOf } from './steps.ts';

const INSTALL_FILE =
  /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.pnpmfile\.[cm]js|yarn\.lock|\.npmrc|\.yarnrc(\.yml)?|schema\.prisma)$|(^|\/)patches\/|^\.yarn\/(releases|plugins)\//;
const NATIVE_SOURCE = /\.(gypi?|c|cc|cpp|h|hpp)$/;

const DESCRIPTIVE = new Set(
  'version description keywords author contributors maintainers license homepage repository bugs funding'.split(' '),
);

/** Dependencies that are files or folders of the tree, by name. */
export function localDependencies({ dependencies }: Project): [name: string, path: string][] {
  return [...dependencies].flatMap(([name, version]): [string, string][] =>
    /^(file:|\.\.?(\/|$))/.test(version) ? [[name, posix.join(version.replace(/^file:/, ''), '.')]] : [],
  );
}

/** What of the tree decides what an install leaves. */
export async function installInputs(command: string, project: Project): Promise<unknown> {
  const { tree, paths, manifest } = project;
  const steps = [
    ...stepsOf(command, manifest.scripts),
    ...INSTALL_SCRIPTS.flatMap((name) => stepsOfScript(name, manifest.scripts)),
  ];
  const named = new Set(steps.flatMap(({ words }) => words.map((word) => posix.normalize(unquoted(word)))));
  const local = localDependencies(project).map(([, path]) => path);
  const matters = (path: string) =>
    INSTALL_FILE.test(path) ||
    named.has(path) ||
    local.some((each) => path === each || path.startsWith(`${each}/`)) ||
    (tree.entries.has('binding.gyp') && NATIVE_SOURCE.test(path));

  const files = paths.filter(matters).map(async (path) => {
    const isRootManifest = /^(package|package-lock|npm-shrinkwrap)\.json$/.test(path);
    return [path, (isRootManifest && essentialsOf((await tree.readText(path)) ?? '')) || tree.entries.get(path)?.oid];
  });
  return [steps.map(textOf), await Promise.all(files)];
}

/** The scripts that an install runs count by their steps. */
function essentialsOf(json: string): unknown {
  const essential = (fields: object) =>
    Object.entries(fields).filter(([name]) => !DESCRIPTIVE.has(name) && name !== 'scripts');
  try {
    const { packages: { '': root = {}, ...packages } = {}, ...fields } = JSON.parse(json);
    return [essential(fields), essential(root), packages];
  } catch {
    return undefined;
  }
}
