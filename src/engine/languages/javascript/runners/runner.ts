import { availableParallelism } from 'node:os';
import type { FinishedRun, TestReport } from '../../../results/command.ts';

/** What the base says about how its runner works. */
export interface RunnerContext {
  /** Whether the runner's arguments, its settings files or package.json match. */
  says(pattern: RegExp): boolean;
  /** The major version of a package that package.json asks for. */
  majorOf(name: string): number | undefined;
}

export interface Runner {
  name: string;
  /** Matches a command up to the runner's own arguments: the program's name, and a subcommand where it has one. */
  program: RegExp;
  /** Names of the files at the root of a tree that hold its settings. */
  settingsFiles?: RegExp;
  /** Options that watch, stop early, report, measure coverage, write snapshots or narrow the run. */
  dropped: { switches: RegExp; withValue: RegExp };
  /** Arguments are words of a shell command, quoted as they were written. */
  reporting(args: string[], context: RunnerContext): { args: string[]; env?: string[] };
  read(run: FinishedRun): TestReport;
}

/** Runners start a worker for each core, and a run's memory is the same on every machine. */
export const workersUpTo = (cap: number): number => Math.max(1, Math.min(cap, availableParallelism() - 1));

/** A switch may be followed by the word `true`, `false` or a number, which then belongs to it. */
export function without(args: string[], dropped: Partial<Runner['dropped']>): string[] {
  const kept: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? '';
    const [option = '', value] = word.split('=');
    const next = value === undefined ? (args[index + 1] ?? '-') : '-';
    if (dropped.withValue?.test(option)) index += next.startsWith('-') ? 0 : 1;
    else if (dropped.switches?.test(option)) index += /^(true|false|\d+)$/.test(next) ? 1 : 0;
    else if (word !== '--') kept.push(word);
  }
  return kept;
}
