import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A class of the tree, as a quick look at its file shows it. */
export interface KnownClass {
  name: string;
  path: string;
  sort: string;
  /** The last parts of the names of what it extends, implements and uses. */
  supertypes: string[];
  cases: string[];
}

const MAX_FILES = 5000;
const MAX_FILE_BYTES = 1024 * 1024;
const DECLARATION =
  /^(?:<\?php)?[ \t]*((?:(?:abstract|final|readonly)\s+)*(?:class|interface|trait|enum))\s+(\w+)([^{;]*)\{/gm;

function sourcesIn(folder: string, found: string[]): string[] {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const isInstalled = path === process.env.SLUICE_VENDOR || entry.name === 'node_modules';
    if (found.length >= MAX_FILES || isInstalled) continue;
    if (entry.isDirectory()) sourcesIn(path, found);
    else if (entry.isFile() && path.endsWith('.php') && statSync(path).size <= MAX_FILE_BYTES) found.push(path);
  }
  return found;
}

/** The classes of the project, those of its source before those of its tests. Parsing every file would take too long. */
export function classesOfTree(): KnownClass[] {
  const isTest = (path: string) => Number(/\/tests?\//i.test(path));
  const paths = sourcesIn(resolve(), []).sort((a, b) => isTest(a) - isTest(b) || (a < b ? -1 : 1));
  return paths.flatMap((path) => {
    const text = readFileSync(path, 'utf8');
    const namespace = /^(?:<\?php)?\s*namespace\s+([\w\\]+)/m.exec(text)?.[1];
    const traits = text.match(/^[ \t]+use\s+[\w\\,\s]+[;{]/gm) ?? [];
    return Array.from(text.matchAll(DECLARATION), ([, words = '', name = '', clauses]) => ({
      name: namespace ? `${namespace}\\${name}` : name,
      path,
      sort: words.includes('abstract') ? 'abstract' : (words.split(/\s+/).at(-1) ?? ''),
      supertypes: `${clauses} ${traits}`.match(/\w+\b(?!\\)/g) ?? [],
      cases: words.endsWith('enum') ? Array.from(text.matchAll(/\bcase\s+(\w+)\s*[=;]/g), ([, each = '']) => each) : [],
    }));
  });
}

/** Classes whose instances are of this type: itself, or else those that extend, implement or use it. */
export function concreteClasses(name: string, all: KnownClass[], depth = 0): KnownClass[] {
  const own = all.find((each) => each.name === name);
  if (own?.sort === 'class') return [own];
  const short = name.split('\\').at(-1) ?? '';
  const heirs = depth < 3 ? all.filter((each) => each !== own && each.supertypes.includes(short)) : [];
  const found = heirs.flatMap((heir) => concreteClasses(heir.name, all, depth + 1));
  return [...new Set(found)].filter((each) => !each.name.endsWith('Test')).slice(0, 3);
}
