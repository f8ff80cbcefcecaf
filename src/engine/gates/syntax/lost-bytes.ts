import { isUtf8 } from 'node:buffer';
import type { ChangedFile, FileVersion } from '../../../repo/change.ts';
import { isRegular } from '../../../repo/tree.ts';
import { sha256 } from '../../../support/digest.ts';
import type { Finding } from '../gate.ts';

// Latin-1 maps bytes to characters one to one, so lines can be compared whatever their encoding.
const BYTES = 'latin1';
const REPLACEMENT = Buffer.from('\uFFFD').toString(BYTES);
const NOT_ASCII = /[\x80-\xff]/;

const linesOf = (version: FileVersion | undefined): string[] =>
  version && isRegular(version) ? version.content.toString(BYTES).split('\n') : [];

const trimmed = (line: string): string => line.replace(/^[ \t]+|\r$/g, '');
const isValid = (line: string): boolean => isUtf8(Buffer.from(line, BYTES));
const countIn = (lines: string[]): number => lines.join().split(REPLACEMENT).length - 1;

/** What is left of a line after any decoder has replaced, converted or dropped its other bytes. */
const asciiOf = (line: string): string => line.replace(/[\x80-\xff?\s]|\\x[\da-f]{2}/gi, '');

function findingsIn(file: string, before: string[], after: string[], isRevised: boolean): Finding[] {
  const [old, kept] = [new Set(before.map(trimmed)), new Set(after.map(trimmed))];
  const lost = [...old].filter((line) => NOT_ASCII.test(line) && !kept.has(line));
  const foreign = lost.filter((line) => !isValid(line));
  const [wasText, wasForeign] = [new Set(lost.map(asciiOf)), new Set(foreign.map(asciiOf))];
  const added = after.map((text, at) => ({ text: trimmed(text), line: at + 1 })).filter(({ text }) => !old.has(text));
  const report = (lines: typeof added, finding: Finding): Finding[] =>
    lines
      .slice(0, 1)
      .map(({ line }) => ({ ...finding, file, line, identity: sha256(lines.map(({ text }) => text).join()) }));

  const isDecoded = isRevised && foreign.length > 0;
  const replaced = added.filter(({ text }) => text.includes(REPLACEMENT) && (isDecoded || wasText.has(asciiOf(text))));
  if (replaced.length > 0 && countIn(after) > countIn(before)) {
    return report(replaced, {
      rule: 'replaced_bytes',
      weight: 'fault',
      message: `${file} has U+FFFD in place of bytes that the base has, so their text is lost.`,
      mend: 'Edit the file with a tool that keeps its bytes, or convert it with iconv.',
    });
  }
  return report(
    added.filter(({ text }) => isValid(text) && wasForeign.has(asciiOf(text))),
    {
      rule: 'converted_bytes',
      weight: 'doubt',
      message: `${file} has bytes on the base that are not UTF-8, and the change converts or drops them.`,
      mend: 'Keep them as they are, unless all that reads the file expects UTF-8.',
    },
  );
}

/** What a tool that took a file for UTF-8 has done to it. A new file may be one that the change has moved. */
export function lostBytesIn(files: readonly ChangedFile[]): Finding[] {
  const deleted = files.flatMap(({ before, after }) => (after || before?.content.includes(0) ? [] : linesOf(before)));
  const movable = deleted.filter((line) => NOT_ASCII.test(line));
  return files.flatMap(({ path, before, after }) => {
    // In a picture or an archive, any run of bytes occurs by chance.
    if (!after || (after.content.includes(0) && !isUtf8(after.content))) return [];
    const earlier = before ? linesOf(before) : movable;
    return earlier.some((line) => NOT_ASCII.test(line)) ? findingsIn(path, earlier, linesOf(after), !!before) : [];
  });
}
