import { inspect } from 'node:util';
import type { CaseLine } from '../../../../../results/case-lines.ts';

export interface Runnable {
  file?: string;
  title: string;
  parent?: Runnable;
}

interface Failure {
  message?: string;
  stack?: string;
  expected?: unknown;
  actual?: unknown;
}

export interface Run {
  on(event: string, listener: (test: Runnable, failure?: Failure) => void): void;
}

/** The test or suite that is running. The reporter and the host are separate programs in one process. */
export const CURRENT = Symbol.for('sluice.test');

/** Mocha has its own `titlePath` only from version 4. */
export const titlesOf = ({ title, parent }: Runnable): string[] => [...(parent ? titlesOf(parent) : []), title];

function describe({ message, stack, expected, actual }: Failure): string {
  const show = (value: unknown) => inspect(value, { breakLength: Number.POSITIVE_INFINITY }).slice(0, 200);
  const values = expected === actual ? [] : [`expected: ${show(expected)}`, `actual: ${show(actual)}`];
  const frames = String(stack).match(/^\s+at .*/gm) ?? [];
  return [String(message).slice(0, 1000), ...values, ...frames].join('\n');
}

/** Calls `done` with the results of a run. */
export function follow(run: Run, done: (cases: CaseLine[]) => void): void {
  const cases: CaseLine[] = [];
  const record = (status: CaseLine['status']) => (test: Runnable, failure?: Failure) =>
    cases.push({
      titles: titlesOf(test),
      file: test.file ?? test.parent?.file,
      status,
      error: failure && describe(failure),
    });
  for (const event of ['suite', 'test']) run.on(event, (each) => Reflect.set(globalThis, CURRENT, each));
  run.on('suite end', ({ parent }) => Reflect.set(globalThis, CURRENT, parent));
  run.on('pass', record('passed'));
  run.on('pending', record('skipped'));
  run.on('fail', record('failed'));
  run.on('end', () => done(cases));
}
