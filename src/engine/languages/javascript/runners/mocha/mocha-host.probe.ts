// Loaded by Mocha's own command, which reads the project's settings. It then takes over, and serves in this one process.
import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import type { CaseLine } from '../../../../results/case-lines.ts';
import { openInNode } from '../../probes/host/copy.ts';
import { serveHost } from '../../probes/host/serve.ts';
import { follow, type Run } from './probes/follow.ts';
import { reloader } from './probes/reload.ts';

interface Mocha {
  options: object;
  files: string[];
  suite: EventEmitter;
  run(done: () => void): Run;
  dispose?(): void;
}

const MochaClass: new (options: object) => Mocha = createRequire(`${process.cwd()}/`)('mocha');
const { run } = MochaClass.prototype as Mocha;

function takeOver(this: Mocha): Promise<void> {
  let files: ReturnType<typeof reloader> | undefined;
  return serveHost({
    open: openInNode,
    runAll: async ({ paths, testFiles, pattern, stopsEarly }) => {
      let cases: CaseLine[] = [];
      const reporter = function Reporter(running: Run) {
        follow(running, (all) => {
          cases = all;
        });
      };
      const picked = pattern && { grep: RegExp(pattern), invert: false };
      const mocha = new MochaClass({
        ...this.options,
        reporter,
        parallel: false,
        forbidOnly: false,
        bail: stopsEarly,
        ...picked,
      });
      files ??= reloader();
      files.forget();
      // A file with no tests of its own sets the others up.
      for (const file of new Set([...this.files.filter((each) => !testFiles.includes(each)), ...paths])) {
        try {
          mocha.suite.emit('pre-require', globalThis, file, mocha);
          await files.load(file);
          mocha.suite.emit('post-require', globalThis, file, mocha);
        } catch {
          return [{ titles: [], file, status: 'failed' }];
        }
      }
      await new Promise<void>((done) => run.call(mocha, done));
      mocha.dispose?.();
      return cases;
    },
  });
}

Object.assign(MochaClass.prototype, { loadFilesAsync: takeOver, run: takeOver });
