import { createRequire, isBuiltin } from 'node:module';
import type { ResolverFactory, TsconfigCompilerOptions } from 'oxc-resolver';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mjs', '.cjs', '.mts', '.cts', '.json', '.node', '.d.ts'];

let resolvers: ResolverFactory[] | undefined;

function openResolvers(): ResolverFactory[] {
  // Loaded late, since most files that are called import nothing.
  const oxc = createRequire(import.meta.url)('oxc-resolver') as typeof import('oxc-resolver');
  const shared = {
    extensions: EXTENSIONS,
    extensionAlias: {
      '.js': ['.js', '.ts', '.tsx', '.d.ts'],
      '.jsx': ['.jsx', '.tsx'],
      '.mjs': ['.mjs', '.mts'],
      '.cjs': ['.cjs', '.cts'],
    },
  };
  // A package may offer only `import`, and a tsconfig may extend one that is not installed.
  return [
    new oxc.ResolverFactory({ ...shared, conditionNames: ['node', 'require'], tsconfig: 'auto' }),
    new oxc.ResolverFactory({ ...shared, conditionNames: ['node', 'import', 'require'] }),
  ];
}

/** The file that an import names, by Node's rules and TypeScript's together. */
export function resolveFrom(importer: string, specifier: string): string | undefined {
  if (isBuiltin(specifier)) return undefined;
  resolvers ??= openResolvers();
  for (const resolver of resolvers) {
    const { path } = resolver.resolveFileSync(importer, specifier);
    if (path) return path.replace(/[?#].*/s, '');
  }
  return undefined;
}

export function compilerOptionsFor(path: string): TsconfigCompilerOptions {
  resolvers ??= openResolvers();
  try {
    return resolvers[0]?.findTsconfigSync(path)?.tsconfig.compilerOptions ?? {};
  } catch {
    // It extends one that is not installed.
    return {};
  }
}
