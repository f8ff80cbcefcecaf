import { stripVTControlCharacters } from 'node:util';
import { isTreePath } from '../../repo/tree.ts';
import { TREE_PATH } from '../../sandbox/sandbox.ts';
import { isTooDeep, TOO_DEEP } from '../../support/json.ts';
import { oneLine, printable } from '../../support/text.ts';
import type { TestCase, TestReport } from './command.ts';

const MAX_REPORT_MB = 32;

const MAX_NAME = 1000;
const MAX_MESSAGE = { lines: 30, lineLength: 300 };
const READ_OF_A_FAILURE = 8000;

const FRAME = /^\s*(at |❯ )/;
const ERROR_LINE = /^[ \t]*\w{0,40}Error\b/m;
const PLACE = /(?:^|[\s(])((?:file:\/\/)?[^\s():]{1,300}\.\w{1,5}):(\d{1,7})/gm;
const NOISE = /^\s*($|● |Node\.js v\d|>? *\d* \|)/;

const plain = (text: string, length: number) => stripVTControlCharacters(text.slice(0, length));

export const nameFrom = (titles: string[]): string =>
  oneLine(plain(titles.filter(Boolean).join(' > '), MAX_NAME)) || '(unnamed)';

/** A runner's path as one from the root of the tree; undefined for anything outside it. */
export function treePathOf(path: string | undefined): string | undefined {
  const relative = path?.replace(new RegExp(`^(file://)?((${TREE_PATH}|\\.)/)?`), '');
  return relative && relative.length <= MAX_NAME && isTreePath(relative) && relative === oneLine(relative)
    ? relative
    : undefined;
}

/** A short message and a place, from an error as runners print one: its text, then its stack. */
export function explain(error: string): Pick<TestCase, 'message' | 'location'> {
  const text = plain(error, READ_OF_A_FAILURE);
  const lines = text.slice(Math.max(0, text.search(ERROR_LINE))).split(/\r?\n/);
  const firstFrame = lines.findIndex((line) => FRAME.test(line));
  const said = lines.slice(0, firstFrame < 0 ? undefined : firstFrame).filter((line) => !NOISE.test(line));
  const message = shortened(said).replace(/^(AssertionError( \[ERR_ASSERTION\])?|Error):\s+/, '');
  return { message: message || undefined, location: locationIn(text) };
}

/** Keeps lines and indentation, without which a diff cannot be read. */
function shortened(lines: string[]): string {
  const kept = lines.slice(0, MAX_MESSAGE.lines).map((line) => {
    const shown = printable(line).trimEnd();
    return shown.length > MAX_MESSAGE.lineLength ? `${shown.slice(0, MAX_MESSAGE.lineLength - 1)}…` : shown;
  });
  return [...kept, ...(lines.length > kept.length ? ['…'] : [])].join('\n').trim();
}

function locationIn(text: string): TestCase['location'] {
  for (const [, path, line] of text.matchAll(PLACE)) {
    const file = treePathOf(path);
    if (file && !file.includes('node_modules/')) return { file, line: Number(line) };
  }
  return undefined;
}

/** A report is written by submitted code, so whatever is wrong with it is a result and never an exception. */
export function readReport(format: string, text: string, casesIn: (text: string) => TestCase[]): TestReport {
  if (text.trim() === '') return { status: 'absent' };
  try {
    if (text.length > MAX_REPORT_MB << 20) throw new Error(`it is over ${MAX_REPORT_MB} MB`);
    if (format !== 'TAP' && isTooDeep(text)) throw new Error(`it ${TOO_DEEP}`);
    return { status: 'read', format, cases: casesIn(text.replace(/^\uFEFF/, '')) };
  } catch (error) {
    const { name, message } = error as Error;
    const cause = name === 'ZodError' ? 'it does not have the expected fields' : oneLine(message, 200);
    return { status: 'unreadable', cause: `The ${format} report cannot be read: ${cause}` };
  }
}
