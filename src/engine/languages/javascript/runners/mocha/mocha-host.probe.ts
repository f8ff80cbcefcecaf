// Loaded by Mocha's own command, which reads the project's settings. It then takes over, and runs the tests again
// for each mutant in this one process.
import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import type { CaseLine, HostQuestion } from '../../../../results/case-lines.ts';
import { reloader } from '../../probes/host/reload.ts';
import { serveVersions } from '../../probes/host/serve.ts';

interface Test {
  file?: string;
  parent?: Suite;
  titlePath(): string[];
}

interface Suite extends EventEmitter {
  file?: string;
  tests: Test[];
  suites: Suite[];
}

interface Mocha {
  options: object;
  files: string[];
  suite: Suite;
  run(done: () => void): EventEmitter;
  dispose?(): void;
}

const MochaClass: new (options: object) => Mocha = createRequire(`${process.cwd()}/`)('mocha');
const { run } = MochaClass.prototype as Mocha;
const PLACE = Symbol.for('sluice.test');

/** Numbers each file's tests, and leaves only those that were asked for. */
function select(root: Suite, wanted: HostQuestion['files']): Map<Test, [file: string, index: number]> {
  const places = new Map<Test, [string, number]>();
  const counts = new Map<string, number>();
  const visit = (suite: Suite): void => {
    suite.tests = suite.tests.filter((test) => {
      const { file = '' } = test;
      const index = counts.get(file) ?? 0;
      counts.set(file, index + 1);
      places.set(test, [file, index]);
      const entry = wanted.find((each) => each.file === file);
      return entry && (entry.tests?.includes(index) ?? true);
    });
    suite.suites.forEach(visit);
  };
  visit(root);
  return places;
}

function takeOver(this: Mocha): Promise<never> {
  const { forget, load } = reloader();
  // A file with no tests of its own sets the others up.
  const setUp = (question: HostQuestion) => this.files.filter((file) => !question.testFiles.includes(file));

  void serveVersions(async (question) => {
    const cases: CaseLine[] = [];
    const silent = { reporter: function Silent() {}, parallel: false, forbidOnly: false };
    const mocha = new MochaClass({ ...this.options, ...silent, bail: question.stopsEarly });
    forget();
    for (const file of new Set([...setUp(question), ...question.files.map((each) => each.file)])) {
      try {
        mocha.suite.emit('pre-require', globalThis, file, mocha);
        await load(file);
        mocha.suite.emit('post-require', globalThis, file, mocha);
      } catch {
        return [{ titles: [], file, status: 'failed' }];
      }
    }
    const places = select(mocha.suite, question.files);
    const record = (status: CaseLine['status']) => (test: Test) =>
      cases.push({ titles: test.titlePath(), file: test.file ?? test.parent?.file, status });
    await new Promise<void>((done) => {
      run
        .call(mocha, done)
        .on('test', (test: Test) => Reflect.set(globalThis, PLACE, places.get(test)))
        .on('test end', () => Reflect.deleteProperty(globalThis, PLACE))
        .on('pass', record('passed'))
        .on('fail', record('failed'));
    });
    mocha.dispose?.();
    return cases;
  });
  return new Promise(() => {});
}

Object.assign(MochaClass.prototype, { loadFilesAsync: takeOver, run: takeOver });
