import { isRegular, type Tree } from '../../../../repo/tree.ts';
import { parseSettings, type Table } from './settings-files.ts';

export const SOURCE_FILE = /\.pyi?$/;
export const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;

export const REQUIREMENTS_FILE = /(^|\/)([\w.-]*(requirements|constraints)[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/;

/** The files that say what is installed. */
export const INSTALL_FILE = new RegExp(
  `(^|/)(pyproject\\.toml|setup\\.(py|cfg)|tox\\.(ini|toml)|Pipfile(\\.lock)?|(poetry|uv|pdm)\\.lock)$|${REQUIREMENTS_FILE.source}`,
);

export interface Project {
  tree: Tree;
  /** Of regular files. */
  paths: string[];
  pyproject: Table;
  setupCfg: Table;
  tox: Table;
  pipfile: Table;
  /** Its text, which is never run here. */
  setupPy: string;
  text(path: string): Promise<string>;
}

const projects = new WeakMap<Tree, Promise<Project>>();

export function readProject(tree: Tree): Promise<Project> {
  const project = projects.get(tree) ?? read(tree);
  projects.set(tree, project);
  return project;
}

async function read(tree: Tree): Promise<Project> {
  const text = async (path: string) => (await tree.readText(path)) ?? '';
  const settings = async (path: string) => parseSettings(path, await text(path)) ?? {};
  return {
    tree,
    paths: [...tree.entries].flatMap(([path, entry]) => (isRegular(entry) ? path : [])),
    pyproject: await settings('pyproject.toml'),
    setupCfg: await settings('setup.cfg'),
    tox: await settings('tox.ini'),
    pipfile: await settings('Pipfile'),
    setupPy: await text('setup.py'),
    text,
  };
}
