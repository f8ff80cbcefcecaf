import type { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { quoted } from './layout.ts';
import { lookOf } from './output.ts';

export const EXIT_MISTAKE = 2;

export const explain = ({ message, mend, detail }: SluiceError) => ({ message, mend, detail });

/** One line on stderr with the cause and the mend, after the output of a program that failed, if there is any. */
export function sayMistake(error: { message: string; mend?: string; detail?: string }): void {
  const look = lookOf(process.stderr);
  const line = `${look.red('sluice:')} ${oneLine(`${error.message} ${error.mend ?? ''}`)}`;
  process.stderr.write(`${[...quoted(error.detail, look, 2), line].join('\n')}\n`);
}
