import { posix } from 'node:path';
import { isRegular, type Tree } from '../../../../repo/tree.ts';
import { oncePerKey } from '../../../../support/once.ts';
import { parseSettings, type Table, valueAt } from './settings-files.ts';

export const SOURCE_FILE = /\.pyi?$/;
export const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;

export const REQUIREMENTS_FILE = /(^|\/)([\w.-]*(requirements|constraints)[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/;

/** The files that say what is installed. */
export const INSTALL_FILE = new RegExp(
  `(^|/)(pyproject\\.toml|setup\\.(py|cfg)|tox\\.(ini|toml)|uv\\.toml|Pipfile(\\.lock)?|(poetry|uv|pdm)\\.lock)$|${REQUIREMENTS_FILE.source}`,
);

export interface Project {
  tree: Tree;
  /** From the repository's root, which is `.`. */
  folder: string;
  /** Of regular files, from the project's folder. */
  paths: string[];
  pyproject: Table;
  setupCfg: Table;
  tox: Table;
  pipfile: Table;
  /** Its text, which is never run here. */
  setupPy: string;
  text(path: string): Promise<string>;
}

const projects = new WeakMap<Tree, ReturnType<typeof oncePerKey<Project>>>();

export function readProject(tree: Tree, folder = '.'): Promise<Project> {
  const readOnce = projects.get(tree) ?? oncePerKey<Project>();
  projects.set(tree, readOnce);
  return readOnce(folder, () => read(tree, folder));
}

async function read(tree: Tree, folder: string): Promise<Project> {
  const text = async (path: string) => (await tree.readText(posix.join(folder, path))) ?? '';
  const settings = async (path: string) => parseSettings(path, await text(path)) ?? {};
  const start = folder === '.' ? '' : `${folder}/`;
  return {
    tree,
    folder,
    paths: [...tree.entries].flatMap(([path, entry]) =>
      isRegular(entry) && path.startsWith(start) ? path.slice(start.length) : [],
    ),
    pyproject: await settings('pyproject.toml'),
    setupCfg: await settings('setup.cfg'),
    tox: await settings('tox.ini'),
    pipfile: await settings('Pipfile'),
    setupPy: await text('setup.py'),
    text,
  };
}

export function isInstallable({ pyproject, setupPy }: Project): boolean {
  const isPackage = [valueAt(pyproject, 'tool', 'poetry', 'package-mode'), valueAt(pyproject, 'tool', 'uv', 'package')];
  return (!!setupPy || 'build-system' in pyproject) && !isPackage.includes(false);
}
