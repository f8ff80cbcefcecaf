import type { Capability } from '../../../analysis.ts';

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

export const GLOBALS = table({
  code: 'eval importScripts ShadowRealm WebAssembly',
  process: 'Worker SharedWorker Deno Bun',
  network: 'fetch XMLHttpRequest WebSocket WebTransport EventSource RTCPeerConnection',
  test_framework: 'jest vi jasmine expect describe it test before after beforeEach afterEach beforeAll afterAll',
});

export const PROCESS_MEMBERS = table({
  exit: 'exit exitCode reallyExit abort kill _kill',
  code: 'binding _linkedBinding dlopen mainModule',
  host: 'cwd argv argv0 execArgv execPath pid ppid title stdin config getuid getgid geteuid getegid',
  environment: 'loadEnvFile report',
  global_change: `on once off emit addListener prependListener prependOnceListener removeListener removeAllListeners
    listeners chdir umask setUncaughtExceptionCaptureCallback`,
});

export const HARMLESS_PROCESS_MEMBER =
  /^(nextTick|platform|arch|versions?|release|features|browser|type|hrtime|uptime|memoryUsage|cpuUsage|emitWarning|stdout|stderr|getBuiltinModule)$/;

export const HARMLESS_OS_MEMBER = /^(EOL|constants|platform|arch|type|endianness|devNull)$/;

export const FILE_MODULE = /^(node:fs|fs-extra|graceful-fs)$/;
export const READS_FILES =
  /^(read|exists|pathExists|[lf]?stat|access|realpath|opendir|close|watch|unwatch|glob|createReadStream|constants|Stats|Dirent|[FRWX]_OK)/;

export const MARKUP_PROPERTY = /^(innerHTML|outerHTML|srcdoc)$/;
export const MARKUP_METHOD = /^(insertAdjacentHTML|createContextualFragment|setHTMLUnsafe)$/;

/** The package or built-in that a specifier is part of. */
export function packageOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

export const capabilityOfModule = (specifier: string): Capability | undefined => MODULES.get(packageOf(specifier));
