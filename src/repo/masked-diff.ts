import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Change, FileVersion } from './change.ts';

/** Finding a short diff takes time that grows with the square of its length, and it runs in the server's process. */
const MAX_EDITS = 1000;

/** A unified diff. Each side is masked first, since a diff's own marks would break up a secret of several lines. */
export function maskedDiff({ files }: Change, mask: (text: string) => string): string {
  const textOf = (version: FileVersion | undefined) => (version ? mask(version.content.toString()) : '');
  const patch = (names: [string, string], before: string, after: string) =>
    createTwoFilesPatch(...names, before, after, undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
      maxEditLength: MAX_EDITS,
    }) ?? rewriteOf(names, before, after);
  return files
    .map(({ path, before, after }) =>
      patch([before ? `a/${path}` : '/dev/null', `b/${path}`], textOf(before), textOf(after)),
    )
    .join('');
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
