import type { Capability, CapabilityUse, Import } from '../../languages/analysis.ts';
import type { Modules } from '../../languages/modules.ts';

export interface Use extends CapabilityUse {
  /** The file of the project that has the capability, where an import brings it. */
  through?: string;
}

/** What one module can do on behalf of another. */
const BROUGHT = new Set<Capability>([
  'code',
  'process',
  'network',
  'file_read',
  'file_write',
  'environment',
  'exit',
  'global_change',
]);

export async function undeclaredImports(path: string, imports: Import[], modules: Modules): Promise<Use[]> {
  const uses: Use[] = [];
  for (const { specifier, ...position } of imports) {
    const target = await modules.resolve(specifier, path);
    if (target.status !== 'undeclared') continue;
    uses.push({ capability: 'undeclared_import', subject: specifier, target: target.name, ...position });
  }
  return uses;
}

/** The capabilities of the project's files that these imports load, each placed at the import that leads to it. */
export async function broughtBy(path: string, imports: Import[], modules: Modules): Promise<Use[]> {
  const uses: Use[] = [];
  const seen = new Set([path]);
  let level = imports.map((first) => ({ first, specifier: first.specifier, from: path }));
  while (level.length > 0) {
    const reached: { first: Import; path: string }[] = [];
    for (const { first, specifier, from } of level) {
      const target = await modules.resolve(specifier, from);
      if (target.status !== 'file' || seen.has(target.path)) continue;
      seen.add(target.path);
      reached.push({ first, path: target.path });
    }
    const analyses = await modules.analyse(reached.map((each) => each.path));
    level = reached.flatMap(({ first, path: through }, index) => {
      const analysis = analyses[index];
      if (analysis?.status !== 'parsed') return [];
      const { line, column } = first;
      for (const use of analysis.capabilities)
        if (BROUGHT.has(use.capability)) uses.push({ ...use, through, line, column });
      return analysis.imports.map(({ specifier }) => ({ first, specifier, from: through }));
    });
  }
  return uses;
}
