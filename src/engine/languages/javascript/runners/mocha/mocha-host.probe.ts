// For tests, Mocha's own command loads this, and it takes over in that one process. For calls, a test loads it.
import type { CaseLine } from '../../../../results/case-lines.ts';
import { openInNode } from '../../probes/host/copy.ts';
import { serveHost } from '../../probes/host/serve.ts';
import { follow, type Run } from './probes/follow.ts';
import { type Mocha, projectsMocha } from './probes/mocha.ts';
import { reloader } from './probes/reload.ts';

const MochaClass = projectsMocha();
const { run } = MochaClass.prototype as Mocha;

function takeOver(this: Mocha): Promise<void> {
  let files: ReturnType<typeof reloader> | undefined;
  return serveHost({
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

export const serveCalls = (): Promise<void> => serveHost({ open: openInNode });

if (process.env.SLUICE_SERVES === 'tests')
  Object.assign(MochaClass.prototype, { loadFilesAsync: takeOver, run: takeOver });
