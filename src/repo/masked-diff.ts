import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { sha256 } from '../support/digest.ts';
import { oneLine, plural } from '../support/text.ts';
import type { Change, ChangedFile, FileVersion } from './change.ts';
import { MODE } from './tree.ts';

/** Finding a short diff takes time that grows with the square of its length, and it runs in the server's process. */
const MAX_EDITS = 1000;

/** Only these are left unshown: a NUL in a comment must not hide a source file. */
const MEDIA = /\.(png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|eot|pdf|zip|gz|mp[34]|webm|ogg|wav)$/i;

/** Masked text in which a byte that is not UTF-8 reads `\xE9`. As U+FFFD, a change to it could not be seen. */
export function shownText(content: Buffer, mask: (text: string) => string): string {
  const text = content.toString();
  const masked = mask(text);
  if (isUtf8(content)) return masked;
  const escaped = content
    .toString('latin1')
    .replace(/[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g, (run) => {
      const bytes = Buffer.from(run, 'latin1');
      return isUtf8(bytes) ? bytes.toString() : bytes.toString('hex').toUpperCase().replace(/../g, '\\x$&');
    })
    .split('\n');
  // Secrets were found in the decoded text, so a line that holds one stays as it was masked.
  const lines = text.split('\n');
  return masked
    .split('\n')
    .map((line, at) => (line === lines[at] ? escaped[at] : line))
    .join('\n');
}

/** A unified diff. Each side is masked first, since a diff's own marks would break up a secret of several lines. */
export function maskedDiff({ files }: Change, mask: (text: string) => string): string {
  const textOf = (path: string, version: FileVersion | undefined) => {
    const { content = Buffer.alloc(0) } = version ?? {};
    if (!MEDIA.test(path) || !content.includes(0)) return version ? shownText(content, mask) : '';
    return `[binary: ${plural(content.length, 'byte')}, SHA-256 ${sha256(content)}]\n`;
  };
  const patch = (names: [string, string], before: string, after: string) =>
    createTwoFilesPatch(...names, before, after, undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
      maxEditLength: MAX_EDITS,
    }) ?? rewriteOf(names, before, after);
  return files
    .map((file) => {
      const { path, before, after } = file;
      const names: [string, string] = [before ? `a/${path}` : '/dev/null', after ? `b/${path}` : '/dev/null'];
      return modeLines(file) + patch(names, textOf(path, before), textOf(path, after));
    })
    .join('');
}

/** A link or an executable would otherwise look like any file. */
function modeLines({ path, before, after }: ChangedFile): string {
  if (!after || after.mode === (before?.mode ?? MODE.file)) return '';
  const modes = before ? `old mode ${before.mode}\nnew mode` : 'new file mode';
  return `diff --git a/${oneLine(path)} b/${oneLine(path)}\n${modes} ${after.mode}\n`;
}

/** The diff that removes every old line and adds every new one. */
function rewriteOf([oldName, newName]: [string, string], before: string, after: string): string {
  const side = (sign: string, text: string) => {
    const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
    const body = lines.map((line) => sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`));
    return { range: `${sign}${Math.min(1, lines.length)},${lines.length}`, body: body.join('') };
  };
  const removed = side('-', before);
  const added = side('+', after);
  return `--- ${oldName}\n+++ ${newName}\n@@ ${removed.range} ${added.range} @@\n${removed.body}${added.body}`;
}

/** The new text of each file that masking changes. */
export function maskedFiles({ files }: Change, mask: (text: string) => string): [path: string, text: string][] {
  return files.flatMap(({ path, after }): [string, string][] => {
    const text = after?.content.toString() ?? '';
    return mask(text) === text ? [] : [[path, mask(text)]];
  });
}
