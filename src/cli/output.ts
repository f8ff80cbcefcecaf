import { fstatSync } from 'node:fs';
import { type Colours, coloursFor, isTerminal } from './colours.ts';
import type { CommonOptions } from './command.ts';

/** How text for one stream is to look. */
export interface Look extends Colours {
  /** Where prose wraps. Outside a terminal it never does, so that it can be searched. */
  width: number;
}

export function lookOf(stream: NodeJS.WriteStream): Look {
  const width = isTerminal(stream) ? Math.max(40, Math.min(stream.columns || 80, 120)) : Number.POSITIVE_INFINITY;
  return { ...coloursFor(stream), width };
}

/** Whether stdout and stderr end in one terminal, pipe or file, so that its reader sees the progress too. */
export function streamsAreJoined(): boolean {
  const [out, err] = [fstatSync(process.stdout.fd), fstatSync(process.stderr.fd)];
  return out.dev === err.dev && out.ino === err.ino;
}

export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}

/** A command's result on stdout. Text from outside must be `printable` before `asText` colours it. */
export function printResult(options: CommonOptions, document: unknown, asText: (look: Look) => string): void {
  if (options.json) printJson(document);
  else process.stdout.write(`${asText(lookOf(process.stdout))}\n`);
}
