import { writeFileSync } from 'node:fs';
import { inspect } from 'node:util';
import type { CaseLine } from '../../../../results/case-lines.ts';

interface Runnable {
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

interface Runner {
  on(event: string, listener: (test: Runnable, failure?: Failure) => void): void;
}

const KEPT_CHARACTERS = 4000;

// Taken before any test loads, since suites stub these.
const { stringify } = JSON;
const write = writeFileSync;
const { SLUICE_REPORT = '' } = process.env;

/** Mocha has its own `titlePath` only from version 4. */
const titlesOf = ({ title, parent }: Runnable): string[] => [...(parent ? titlesOf(parent) : []), title];

/** Mocha's JSON reporter shares stdout with the tests before version 9, and its xunit one has no files before 10. */
export default function Reporter(runner: Runner): void {
  const lines: CaseLine[] = [];
  const record = (status: CaseLine['status']) => (test: Runnable, failure?: Failure) => {
    const error = failure && describe(failure).slice(0, KEPT_CHARACTERS);
    lines.push({ titles: titlesOf(test), file: test.file ?? test.parent?.file, status, error });
  };
  runner.on('pass', record('passed'));
  runner.on('pending', record('skipped'));
  runner.on('fail', record('failed'));
  runner.on('end', () => write(SLUICE_REPORT, [...lines, 'end'].map((line) => stringify(line)).join('\n')));
}

function describe({ message, stack, expected, actual }: Failure): string {
  const show = (value: unknown) => inspect(value, { breakLength: Number.POSITIVE_INFINITY }).slice(0, 200);
  const values = expected === actual ? [] : [`expected: ${show(expected)}`, `actual: ${show(actual)}`];
  const frames = String(stack).match(/^\s+at .*/gm) ?? [];
  return [String(message).slice(0, 1000), ...values, ...frames].join('\n');
}
