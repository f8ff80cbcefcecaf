import type { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative } from 'node:path';
import type { Run } from './follow.ts';

export interface Mocha {
  options: object;
  files: string[];
  suite: EventEmitter;
  run(done: () => void): Run;
  dispose?(): void;
}

export const projectsMocha = (): (new (options: object) => Mocha) => createRequire(`${process.cwd()}/`)('mocha');

const HOLDS_TESTS = /\b(it|test|specify)(\.\w+)?\(/;

/** Mocha adds the `spec` of its settings to the files that it is given. Those that only set the others up may stay. */
export function keepTo(paths: readonly string[]): void {
  const { prototype } = projectsMocha();
  const isWanted = (file: string) =>
    paths.includes(relative('/src', file)) || !HOLDS_TESTS.test(readFileSync(file, 'utf8'));
  for (const name of ['loadFiles', 'loadFilesAsync'].filter((each) => each in prototype)) {
    const load = prototype[name];
    prototype[name] = function (this: Mocha, ...args: unknown[]) {
      this.files = this.files.filter(isWanted);
      return load.apply(this, args);
    };
  }
}
