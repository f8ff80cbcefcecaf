import type { CapabilityUse } from '../../../analysis.ts';
import {
  capabilityOfModule,
  FILE_MODULE,
  GLOBALS,
  HARMLESS_OS_MEMBER,
  HARMLESS_PROCESS_MEMBER,
  PROCESS_MEMBERS,
  packageOf,
  READS_FILES,
} from './catalogue.ts';
import { ANY_KEY, isLoader, isLocal, type Origin } from './origins.ts';

/** `named` is kept under a name whose own uses are followed; `passed` goes where it cannot be followed. */
export type Usage = 'called' | 'tested' | 'named' | 'passed';

export type Reach = Pick<CapabilityUse, 'capability' | 'target'>;

export const spell = (origin: Origin): string =>
  origin
    .join('.')
    .replace(/^import:(node:)?|^#/, '')
    .replaceAll(`.${ANY_KEY}`, ANY_KEY) || 'globalThis';

const moduleOf = ([root]: Origin) =>
  root?.startsWith('import:') ? packageOf(root.slice('import:'.length)) : undefined;

export function isTestFramework(origin: Origin): boolean {
  const module = moduleOf(origin);
  const capability = module ? capabilityOfModule(module) : GLOBALS.get(origin[0] ?? '');
  return module === 'node:assert' || capability === 'test_framework';
}

function ofEnvironment(name: string | undefined, usage: Usage): Reach | undefined {
  if (name === undefined && (usage === 'named' || usage === 'tested')) return undefined;
  return { capability: 'environment', target: name === ANY_KEY ? undefined : name };
}

function ofProcess([, name, next]: Origin, usage: Usage): Reach | undefined {
  if (name === 'env') return ofEnvironment(next, usage);
  if (name === ANY_KEY || (name === undefined && usage === 'passed'))
    return { capability: 'escape', target: 'process' };
  if (name === undefined || HARMLESS_PROCESS_MEMBER.test(name) || (usage === 'tested' && !next)) return undefined;
  const capability = PROCESS_MEMBERS.get(name) ?? 'process';
  const isNarrow = name === 'exitCode' || !['exit', 'host', 'environment'].includes(capability);
  return { capability, target: isNarrow ? `process.${name}` : undefined };
}

function ofModule(module: string, path: string[], usage: Usage): Reach | undefined {
  const [name] = path.filter((key) => key !== 'promises' && key !== 'Module');
  if (name === undefined && usage !== 'passed') return undefined;
  if (FILE_MODULE.test(module)) return { capability: name && READS_FILES.test(name) ? 'file_read' : 'file_write' };
  if (module === 'node:os') return name && HARMLESS_OS_MEMBER.test(name) ? undefined : { capability: 'host' };
  const isHarmless = module !== 'node:module' || /^(createRequire|builtinModules|isBuiltin)$/.test(name ?? '');
  return isHarmless ? undefined : { capability: 'code' };
}

/** What the file can do by using a value in this way. */
export function reachOf(origin: Origin, usage: Usage): Reach | undefined {
  const [root, name, next] = origin;
  if (root === ANY_KEY || (root === undefined && usage === 'passed'))
    return { capability: 'escape', target: 'globalThis' };
  if (root === undefined) return undefined;
  if (isLoader(origin)) return usage === 'passed' ? { capability: 'computed_import' } : undefined;
  if (root === 'process') return ofProcess(origin, usage);
  if (root === 'import.meta') return name === 'env' ? ofEnvironment(next, usage) : undefined;
  if (usage === 'tested') return undefined;
  if (isTestFramework(origin) && usage === 'called' && /^(extend|use|addEqualityTesters)$/.test(origin.at(-1) ?? '')) {
    return { capability: 'global_change', target: spell(origin.slice(-2)) };
  }
  const module = moduleOf(origin);
  if (module) return ofModule(module, origin.slice(1), usage);

  const isInvoked = name === undefined || (!next && ['call', 'apply', 'bind', ANY_KEY].includes(name));
  if (root === 'Function') return isInvoked && usage !== 'named' ? { capability: 'code' } : undefined;
  if (root === '#constructed') return !name && usage === 'called' ? { capability: 'code' } : undefined;
  if (root === 'require' && /^(cache|extensions)$/.test(name ?? ''))
    return { capability: 'global_change', target: `require.${name}` };
  if (root === 'require' || (root === 'module' && name === ANY_KEY))
    return isInvoked ? { capability: 'computed_import' } : undefined;
  if (root === 'module') return /^(_compile|load|children)$/.test(name ?? '') ? { capability: 'code' } : undefined;
  if (root === 'document' && /^write(ln)?$/.test(name ?? '')) return { capability: 'markup' };
  if (root === 'navigator' && name === 'sendBeacon') return { capability: 'network' };
  if (/^(Deno|Bun)$/.test(root) && name === 'env') return ofEnvironment(next, usage);
  const capability = GLOBALS.get(root);
  return capability && { capability };
}

/** What assigning to a value changes outside the file. */
export function reachOfChange(origin: Origin): Reach | undefined {
  const [root, name] = origin;
  if (root === 'process' && name === 'exitCode') return ofProcess(origin, 'passed');
  const module = moduleOf(origin);
  const isOwn =
    root === 'exports' || root === 'import.meta' || (root === 'module' && (name ?? 'exports') === 'exports');
  const isShared = isLocal(origin)
    ? root === '#prototype' && name !== undefined
    : !isOwn && (!module || module.startsWith('node:') || isTestFramework(origin));
  return isShared ? { capability: 'global_change', target: spell(origin) } : undefined;
}
