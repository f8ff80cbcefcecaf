// For tests, Jest takes this as its `runner`, which hands one file after another to Jest's own. For calls, a test loads it.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { CaseLine } from '../../../../results/case-lines.ts';
import { openThrough } from '../../probes/host/copy.ts';
import { serveHost } from '../../probes/host/serve.ts';
import { casesOf, type FileResult } from './probes/results.ts';

interface JestRunner {
  on(event: string, listener: (data: [unknown, FileResult]) => void): void;
  runTests(tests: object[], watcher: unknown, options: object): Promise<void>;
}

const required = createRequire(__filename);

export default class Host {
  supportsEventEmitters = true;
  #settings: object;
  #context: unknown;

  constructor(settings: object, context: unknown) {
    [this.#settings, this.#context] = [settings, context];
  }

  on = () => () => {};

  runTests(tests: { path: string }[], watcher: unknown): Promise<void> {
    const core = Object.keys(required.cache).find((path) => path.includes('/@jest/core/')) ?? '';
    const Runner: new (settings: object, context: unknown) => JestRunner = createRequire(core)('jest-runner').default;
    return serveHost({
      runFile: async (file, { pattern }) => {
        let cases: CaseLine[] = [{ titles: [], file, status: 'failed' }];
        const runner = new Runner({ ...this.#settings, ...(pattern && { testNamePattern: pattern }) }, this.#context);
        runner.on('test-file-success', ([, result]) => {
          cases = casesOf(result);
        });
        const test = tests.find(({ path }) => path === file) ?? { ...tests[0], path: file };
        await runner.runTests([test], watcher, { serial: true });
        return cases;
      },
    });
  }

  /** Tests have built-ins of their own, and arguments must be made of those. So this file is run again among them. */
  static serveCalls(realm: FunctionConstructor, load: (path: string) => unknown): Promise<void> {
    if (realm === Function) return serveHost({ open: openThrough(load) });
    const module = { exports: Host };
    realm('module', 'require', '__filename', readFileSync(__filename, 'utf8'))(module, required, __filename);
    return module.exports.serveCalls(realm, load);
  }
}
