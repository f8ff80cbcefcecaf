import { bitsPerCharacter } from './looks.ts';
import type { Span } from './span.ts';

const HEADER = /-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|PuTTY-User-Key-File-\d/g;
const FOOTER = /-{4,5} ?END |Private-MAC:/;
const MAX_KEY_CHARACTERS = 16_384;

/** The value is the key's body, however it is quoted, indented or joined. A header with no body is nothing. */
export function findPrivateKeys(text: string): Span[] {
  return [...text.matchAll(HEADER)].flatMap((header, position, headers) => {
    const bodyStart = header.index + header[0].length;
    const rest = text.slice(bodyStart, headers[position + 1]?.index).slice(0, MAX_KEY_CHARACTERS);
    const footer = rest.search(FOOTER);
    const body = footer === -1 ? rest : rest.slice(0, footer);
    const lines = [...body.matchAll(/(?<!\\)[A-Za-z\d+/]{40,}={0,2}/g)];
    const [first] = lines;
    if (!first || first.index > 300 || !lines.some(([line]) => bitsPerCharacter(line) >= 4)) return [];

    // A key that is cut short ends where its lines stop following each other.
    const endOf = (line: RegExpExecArray) => line.index + line[0].length;
    const last = lines.find((line, at) => (lines[at + 1]?.index ?? Number.POSITIVE_INFINITY) - endOf(line) > 40);
    const value = body.slice(first.index, footer === -1 && last ? endOf(last) : undefined);
    const start = bodyStart + first.index;
    return [{ kind: 'private key', certain: true, value: value.slice(0, endOfBase64(value)), start }];
  });
}

function endOfBase64(value: string): number {
  const last = [...value.matchAll(/(?<!\\)[A-Za-z\d+/=]{2,}/g)].at(-1);
  return last ? last.index + last[0].length : value.length;
}
