import type { Tree } from '../../../repo/tree.ts';
import type { Analysis, Parsed } from '../../languages/analysis.ts';
import type { BothSides, InspectedSource, Modules } from '../../languages/modules.ts';
import { roleOf } from '../../roles.ts';
import { broughtBy, type Use, undeclaredImports } from './imported.ts';

const MAX_BASE_TESTS = 200;

function lackedBy(held: Use[], uses: Use[]): Use[] {
  const keys = new Set(held.map(({ capability, target }) => `${capability} ${target}`));
  return uses.filter(
    ({ capability, target, isLatent }) =>
      !isLatent && !keys.has(`${capability} undefined`) && !keys.has(`${capability} ${target}`),
  );
}

async function ownUses(path: string, analysis: Analysis | undefined, modules: Modules): Promise<Use[]> {
  if (analysis?.status !== 'parsed') return [];
  return [...analysis.capabilities, ...(await undeclaredImports(path, analysis.imports, modules))];
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** What the base's tests do, the nearest first. A test that ends the process is no example to follow. */
async function usesOfBaseTests({ file, language }: InspectedSource, tree: Tree, modules: Modules): Promise<Use[]> {
  const paths = [...tree.entries.keys()]
    .filter((path) => language.owns(path) && roleOf(path) === 'test')
    .sort((a, b) => sharedLength(b, file.path) - sharedLength(a, file.path))
    .slice(0, MAX_BASE_TESTS);
  const analyses = await modules.analyse(paths);
  const uses: Use[] = [];
  for (const [index, path] of paths.entries()) uses.push(...(await ownUses(path, analyses[index], modules)));
  return uses.filter(({ capability }) => capability !== 'exit');
}

/** The capabilities of a changed file that its incumbent lacks. */
export async function addedUses(source: InspectedSource, after: Parsed, tree: Tree, sides: BothSides): Promise<Use[]> {
  const { path } = source.file;
  const { imports = [], capabilities: held = [] } = source.before?.status === 'parsed' ? source.before : {};
  const newImports = after.imports.filter(({ specifier }) => !imports.some((each) => each.specifier === specifier));
  const undeclared = await undeclaredImports(path, newImports, sides.after);
  const heldUndeclared = undeclared.length > 0 ? await undeclaredImports(path, imports, sides.before) : [];
  const added = lackedBy([...held, ...heldUndeclared], [...after.capabilities, ...undeclared]);

  if (roleOf(path) === 'test') {
    const unusual = added.filter(({ capability }) => capability !== 'test_framework');
    return unusual.length > 0 ? lackedBy(await usesOfBaseTests(source, tree, sides.before), unusual) : [];
  }
  const brought = lackedBy([...held, ...added], await broughtBy(path, newImports, sides.after));
  return brought.length > 0 ? [...added, ...lackedBy(await broughtBy(path, imports, sides.before), brought)] : added;
}
