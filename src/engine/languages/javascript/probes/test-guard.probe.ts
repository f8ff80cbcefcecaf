// Loaded first in every Node.js process of a test run. It notes which of the project's files replace an assertion,
// write the report or end the process. It shares that process with the code, so it stops the careless, not the determined.
import assert from 'node:assert';
import fs from 'node:fs';

const { JUNIT_OUTPUT: reportPath } = process.env;
const { appendFileSync } = fs;

const PROJECT_FRAME = /[ (](?:file:\/\/)?\/src\/((?!(?:.*\/)?node_modules\/)[^?\n]+?)(?:\?[^:]*)?:\d+:\d+/;
const WRITERS = ['open', 'writeFile', 'appendFile', 'rename', 'copyFile', 'link', 'symlink', 'createWriteStream'];

function note(act: 'assertion' | 'report' | 'exit'): void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 30;
  const file = PROJECT_FRAME.exec(String(new Error().stack))?.[1];
  Error.stackTraceLimit = stackTraceLimit;
  if (file) appendFileSync('/results/notes', `${act} ${file}\n`);
}

function watchCalls(owner: object, name: string, onCall: (args: unknown[]) => void): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  const watched = new Proxy(original, {
    apply(target, self, args) {
      onCall(args);
      return Reflect.apply(target, self, args);
    },
  });
  Reflect.set(owner, name, watched);
}

for (const assertions of [assert, assert.strict]) {
  for (const [name, original] of Object.entries(assertions)) {
    let current: unknown = original;
    Object.defineProperty(assertions, name, {
      configurable: false,
      get: () => current,
      set(replacement: unknown) {
        // A function that inherits from `assert` may have members of its own.
        if (this !== assertions)
          return void Object.defineProperty(this, name, {
            value: replacement,
            writable: true,
            enumerable: true,
            configurable: true,
          });
        note('assertion');
        current = replacement;
      },
    });
  }
}

for (const owner of [fs, fs.promises]) {
  for (const name of WRITERS.flatMap((writer) => [writer, `${writer}Sync`])) {
    watchCalls(owner, name, (args) => args.slice(0, 2).includes(reportPath) && note('report'));
  }
}

for (const name of ['exit', 'reallyExit']) watchCalls(process, name, () => note('exit'));
