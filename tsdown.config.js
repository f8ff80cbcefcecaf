import { defineConfig } from 'tsdown';
import { probeEntries } from './scripts/probes.js';
import { buildId } from './src/support/build-id.ts';

const shared = { platform: 'node', target: 'node20.19', dts: false, logLevel: 'warn' };

export default defineConfig([
  {
    ...shared,
    entry: { sluice: 'src/cli/main.ts' },
    fixedExtension: false,
    define: { SLUICE_BUILD: JSON.stringify(buildId()) },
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
    outputOptions: { codeSplitting: false },
  })),
]);
