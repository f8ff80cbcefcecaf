import type { Node } from 'oxc-parser';
import type { Capability, CapabilityUse } from '../../../analysis.ts';
import { isAssigned, patternAround, type Scopes, valueWritten } from '../scopes.ts';
import { carrierOf, dottedName, isTested } from '../tree.ts';
import { ANY_KEY, isLoader, isLocal, type Origin } from './origins.ts';

const table = (names: Partial<Record<Capability, string>>) =>
  new Map(
    Object.entries(names).flatMap(([capability, list]) =>
      list.split(/\s+/).map((name) => [name, capability as Capability] as const),
    ),
  );

const MODULES = table({
  code: `node:vm node:repl node:inspector node:wasi node:v8 vm2 isolated-vm eval safe-eval node-eval require-from-string
    jiti ffi-napi koffi bindings`,
  process: `node:child_process node:cluster node:worker_threads bun execa cross-spawn shelljs zx tinyexec nano-spawn
    node-pty open simple-git tree-kill fkill piscina tinypool workerpool puppeteer playwright`,
  network: `node:net node:http node:https node:http2 node:tls node:dgram node:dns node:_http_client node:_http_server
    node:_http_agent node:_tls_wrap axios node-fetch cross-fetch isomorphic-fetch ofetch got ky undici request superagent
    needle ws socket.io socket.io-client nodemailer ssh2 pg mysql mysql2 mongodb mongoose redis ioredis express fastify koa`,
  file_read: 'node:fs fs-extra graceful-fs glob fast-glob globby tinyglobby chokidar find-up cosmiconfig',
  file_write: 'node:sqlite node:trace_events rimraf del mkdirp make-dir tmp tempy write-file-atomic better-sqlite3',
  environment: 'dotenv dotenv-flow dotenv-expand std-env env-var envalid',
  host: 'node:os',
  test_framework: `node:test vitest jest @jest/globals mocha ava tap tape uvu jasmine chai expect should sinon
    @playwright/test`,
});

const GLOBALS = table({
  code: 'eval importScripts ShadowRealm WebAssembly',
  process: 'Worker SharedWorker Deno Bun',
  network: 'fetch XMLHttpRequest WebSocket WebTransport EventSource RTCPeerConnection',
  test_framework: 'jest vi jasmine expect describe it test before after beforeEach afterEach beforeAll afterAll',
});

const PROCESS_MEMBERS = table({
  exit: 'exit exitCode reallyExit abort kill _kill',
  code: 'binding _linkedBinding dlopen mainModule',
  host: 'cwd argv argv0 execArgv execPath pid ppid title stdin config getuid getgid geteuid getegid',
  environment: 'loadEnvFile report',
  global_change: `on once off emit addListener prependListener prependOnceListener removeListener removeAllListeners
    listeners chdir umask setUncaughtExceptionCaptureCallback`,
});

const HARMLESS_PROCESS_MEMBER =
  /^(nextTick|platform|arch|versions?|release|features|browser|type|hrtime|uptime|memoryUsage|cpuUsage|emitWarning|stdout|stderr|getBuiltinModule)$/;

const HARMLESS_OS_MEMBER = /^(EOL|constants|platform|arch|type|endianness|devNull)$/;

const FILE_MODULE = /^(node:fs|fs-extra|graceful-fs)$/;
const READS_FILES =
  /^(read|exists|pathExists|[lf]?stat|access|realpath|opendir|close|watch|unwatch|glob|createReadStream|constants|Stats|Dirent|[FRWX]_OK)/;

export const MARKUP_PROPERTY = /^(innerHTML|outerHTML|srcdoc)$/;
export const MARKUP_METHOD = /^(insertAdjacentHTML|createContextualFragment|setHTMLUnsafe)$/;

/** The package or built-in that a specifier is part of. */
export function packageOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

export const capabilityOfModule = (specifier: string): Capability | undefined => MODULES.get(packageOf(specifier));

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

/** Whether every later use of what is put in `target` is seen in this file. */
function isFollowed(target: Node, scopes: Scopes): boolean {
  if (target.type === 'AssignmentPattern') return isFollowed(target.left, scopes);
  if (patternAround(target).parent?.parent?.parent?.type === 'ExportNamedDeclaration') return false;
  return target.type === 'ObjectPattern' || (target.type === 'Identifier' && !!scopes.bindingOf(target));
}

/** How the value of a node is used; undefined where only a member of it is, which is a node of its own. */
export function usageOf(node: Node, scopes: Scopes): Usage | undefined {
  if (node.type === 'Property') return isFollowed(node.value, scopes) ? 'named' : 'passed';
  if (node.parent?.type.match(/^Import\w*Specifier$/)) return 'named';
  const value = carrierOf(node);
  const { parent } = value;
  if (isTested(value)) return 'tested';
  switch (parent?.type) {
    case 'MemberExpression':
      return parent.object === value ? undefined : 'passed';
    case 'TSQualifiedName':
      return undefined;
    case 'CallExpression':
    case 'NewExpression':
      return parent.callee === value ? 'called' : 'passed';
    case 'TaggedTemplateExpression':
      return 'called';
    case 'VariableDeclarator':
      return isFollowed(parent.id, scopes) ? 'named' : 'passed';
    case 'AssignmentPattern':
      return isFollowed(parent.left, scopes) ? 'named' : 'passed';
    case 'AssignmentExpression':
      return isAssigned(node) || (isFollowed(parent.left, scopes) && usageOf(parent, scopes) !== 'passed')
        ? 'named'
        : 'passed';
    case 'ExpressionStatement':
    case 'TSImportEqualsDeclaration':
      return 'named';
    default:
      return 'passed';
  }
}

/** Whether an expression is a position in a list, which cannot name a method. */
export function isIndex(node: Node, scopes: Scopes): boolean {
  const isNumber = (value: Node | undefined) =>
    value?.type === 'UpdateExpression' ||
    (value?.type === 'Literal' && typeof value.value === 'number') ||
    (value?.type === 'BinaryExpression' && /^[-*/%|&]$/.test(value.operator)) ||
    (value?.type === 'MemberExpression' && !value.computed && value.property.name === 'length');
  if (node.type === 'BinaryExpression' && node.operator === '+')
    return isIndex(node.left, scopes) && isIndex(node.right, scopes);
  const values = (scopes.bindingOf(node)?.writes ?? []).flatMap((write) => valueWritten(write) ?? []);
  return isNumber(node) || (values.length > 0 && values.every(isNumber));
}

/** Whether an expression is a table that the file writes out itself. */
export function isLocalTable(node: Node, scopes: Scopes): boolean {
  const table = scopes.definitionOf(node);
  const isFrozen = table.type === 'CallExpression' && dottedName(table.callee) === 'Object.freeze';
  return /^(Object|Array)Expression$/.test((isFrozen ? table.arguments[0] : table)?.type ?? '');
}
