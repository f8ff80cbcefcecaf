// Loaded by a test file, in a worker that Vitest has set up. It stays there, and runs other test files in its place.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { openThrough } from '../../probes/host/copy.ts';
import { serveHost } from '../../probes/host/serve.ts';
import { casesOf, type Task, workerOf } from './probes/tasks.ts';

type Vi = Record<(typeof RESETS)[number], () => unknown>;

const RESETS = ['useRealTimers', 'restoreAllMocks', 'unstubAllGlobals', 'unstubAllEnvs', 'resetModules'] as const;

export function serveFrom(vi: Vi, load: (path: string) => Promise<unknown>): Promise<void> {
  const worker = workerOf(globalThis) ?? { config: {} };
  const vitest = createRequire(createRequire(worker.filepath ?? '').resolve('vitest/package.json'));
  const imported = (name: string) => import(pathToFileURL(vitest.resolve(name)).href);
  let parts: ReturnType<typeof loadParts> | undefined;
  const loadParts = () => Promise.all([imported('@vitest/runner'), imported('vitest/runners')]);

  return serveHost({
    open: openThrough(load),
    async runFile(file, { pattern, stopsEarly }) {
      parts ??= loadParts();
      const [{ startTests }, { VitestTestRunner }] = await parts;
      for (const reset of RESETS) vi[reset]();
      Reflect.get(globalThis, '__vitest_mocker__')?.reset?.();
      Object.assign(worker, { filepath: file, current: undefined });

      const runner = new VitestTestRunner({ ...worker.config, ...(pattern && { testNamePattern: RegExp(pattern) }) });
      const afterTest = runner.onAfterRunTask.bind(runner);
      Object.assign(runner, {
        importFile: load,
        trace: undefined,
        onAfterRunTask(test: Task) {
          runner.cancelRun ||= stopsEarly && test.result?.state === 'fail';
          return afterTest(test);
        },
      });
      const files: Task[] = await startTests([file], runner);
      return files.flatMap(casesOf);
    },
  });
}
