import { defineConfig } from 'tsdown';
import { probeEntries } from './scripts/probes.js';
import { buildId } from './src/support/build-id.ts';

const shared = { platform: 'node', target: 'node20.19', dts: false, logLevel: 'warn' };

/** What cannot be bundled, and the large clients that only some commands load. */
const LEFT_OUT = /^(node:|better-sqlite3|pino|prom-client|pg$|undici|openai|@anthropic-ai\/|ollama)/;

/** Zod holds its messages in sixty languages, which are half of it. */
const englishZod = {
  name: 'english-zod',
  load: (id) => (id.endsWith('/zod/v4/locales/index.js') ? "export { default as en } from './en.js';" : null),
};

/** The scope manager's tables of TypeScript's globals, which no probe asks for, would slow the start of each. */
const withoutLibTables = {
  name: 'without-lib-tables',
  load: (id) => (id.endsWith('/scope-manager/dist/lib/index.js') ? 'exports.lib = new Map();' : undefined),
};

export default defineConfig([
  {
    ...shared,
    entry: { sluice: 'src/cli/main.ts' },
    fixedExtension: false,
    define: { SLUICE_BUILD: JSON.stringify(buildId()) },
    // Finding and reading the libraries' 600 files would be half of a command's start.
    deps: { alwaysBundle: (id) => !LEFT_OUT.test(id), onlyBundle: false },
    plugins: [englishZod],
    outputOptions: { comments: { jsdoc: false } },
  },
  // One file each, so that a probe starts fast and needs nothing else mounted but native code.
  ...probeEntries().map(({ name, path }) => ({
    ...shared,
    entry: { [name]: path },
    outDir: 'dist/probes',
    format: 'cjs',
    clean: false,
    deps: { alwaysBundle: (id) => !/^(node:|oxc-|@ast-grep\/)/.test(id), onlyBundle: false },
    // jsdom looks for a worker's file as it loads, for requests that no probe makes.
    define: name === 'markup' ? { 'require.resolve': 'undefined' } : {},
    plugins: [withoutLibTables],
    outputOptions: { codeSplitting: false },
  })),
]);
