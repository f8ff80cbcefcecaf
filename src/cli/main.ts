#!/usr/bin/env node
import { asSluiceError } from '../support/errors.ts';
import { EXIT_MISTAKE, sayMistake } from './mistake.ts';
import { runProgram } from './program.ts';

// A reader that has left, such as `head`, is no failure, and the exit code still tells the verdict.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

// Node would exit with 1, which means "rejected".
process.on('uncaughtException', (error) => {
  sayMistake(asSluiceError(error));
  process.exit(EXIT_MISTAKE);
});

await runProgram(process.argv.slice(2));
