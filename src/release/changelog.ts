import type { ChangedFile } from '../repo/change.ts';
import { isRegular, MODE, type Tree } from '../repo/tree.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { inert } from './commit-message.ts';
import type { Proposal } from './proposal.ts';

// The file is handled as Latin-1, which keeps every byte whatever its encoding.
const BOM = '\xEF\xBB\xBF';
const UNRELEASED = /^\[?unreleased\b/i;
const VERSION = /^\[?(v|version |release )?\d/i;
const UNDERLINE = /^(={3,}|-{3,})\s*$/;
/** An underscore inside a word is no markup. */
const MARKUP = /[\\`*[\]<>~&]|(?<![a-z\d])_|_(?![a-z\d])/gi;
const BULLET = /^[-*+] /;

/** Ends with the subject's id, so that no two are alike. Markdown and HTML in the title stay text. */
export function changelogEntry({ title, subjectId }: Pick<Proposal, 'title' | 'subjectId'>): string {
  return `${inert(oneLine(title, 200)).replace(MARKUP, '\\$&')} (${subjectId})`;
}

function edited(content: Buffer, edit: (lines: string[], newline: string) => void): Buffer {
  const text = content.toString('latin1');
  const mark = text.startsWith(BOM) ? BOM : '';
  const lines = text.slice(mark.length).match(/[^\n]*\n|[^\n]+/g) ?? [];
  edit(lines, text.includes('\r\n') ? '\r\n' : '\n');
  return Buffer.from(mark + lines.join(''), 'latin1');
}

const asStored = (entry: string) => Buffer.from(entry).toString('latin1');
const isBlank = (line: string | undefined) => line !== undefined && /^[ \t\r\n]*$/.test(line);

/** Both `## Title` and a title over `===` or `---`. `end` is the line after it. */
function headingsIn(lines: string[]) {
  return lines.flatMap((line, start) => {
    const hashes = line.match(/^(#{1,6})(\s+|(?=\[?unreleased))/i);
    if (hashes) return { title: line.slice(hashes[0].length), mark: hashes[1] ?? '', start, end: start + 1 };
    const underline = !isBlank(line) && !BULLET.test(line) && lines[start + 1]?.match(UNDERLINE);
    return underline ? { title: line, mark: underline[0].charAt(0), start, end: start + 2 } : [];
  });
}

/** Formatters add and drop escapes. */
const unescaped = (text: string) => text.replaceAll('\\', '');

/** Puts the entry first under `[Unreleased]`, which it adds above the first release where it is missing. */
export function withEntry(content: Buffer, entry: string): Buffer {
  return edited(content, (lines, newline) => {
    const insert = (at: number, added: string[], isTight = false) => {
      const previous = lines[at - 1];
      if (previous !== undefined && !previous.endsWith('\n')) lines[at - 1] += newline;
      const before = previous === undefined || isBlank(previous) || isTight ? [] : [newline];
      const after = at === lines.length || isBlank(lines[at]) || isTight ? [] : [newline];
      lines.splice(at, 0, ...before, ...added.map((line) => line + newline), ...after);
    };
    const unreleased = () => headingsIn(lines).find(({ title }) => UNRELEASED.test(title));
    if (!unreleased()) {
      const first = headingsIn(lines).find(({ title, mark }) => mark === '##' || VERSION.test(title));
      const isUnderlined = first && !first.mark.startsWith('#');
      const heading = isUnderlined ? ['Unreleased', first.mark.repeat(10)] : ['## [Unreleased]'];
      insert(first?.start ?? lines.length, heading);
    }
    let at = unreleased()?.end ?? lines.length;
    if (isBlank(lines[at])) at++;
    const bullet = lines[at]?.match(BULLET)?.[0];
    insert(at, [(bullet ?? '- ') + asStored(entry)], bullet !== undefined);
  });
}

/** An entry that has moved on to a release is history, and stays. */
export function withoutEntry(content: Buffer, entry: string): Buffer {
  return edited(content, (lines) => {
    const wanted = unescaped(asStored(entry));
    const at = lines.findIndex((line) => BULLET.test(line) && unescaped(line.slice(2).trimEnd()) === wanted);
    const above = headingsIn(lines).filter(({ start }) => start < at);
    const section = above.findLast(({ title }) => UNRELEASED.test(title) || /\d/.test(title));
    if (!UNRELEASED.test(section?.title ?? '')) return;
    const standsAlone = isBlank(lines[at - 1]) && (at === lines.length - 1 || isBlank(lines[at + 1]));
    lines.splice(standsAlone ? at - 1 : at, standsAlone ? 2 : 1);
  });
}

/** The changelog's path, unless the change edits it itself. */
export function changelogOf({ change }: Proposal, path: string | undefined): string | undefined {
  return change.files.some((file) => file.path === path) ? undefined : path;
}

export async function changelogEdit(tree: Tree, path: string, proposal: Proposal): Promise<ChangedFile> {
  const [entry, content] = [tree.entries.get(path), await tree.read(path)];
  if (entry && (!isRegular(entry) || content?.includes(0))) {
    throw new SluiceError(`The changelog ${path} is not a regular text file.`, {
      mend: 'Correct `release.changelog`.',
    });
  }
  const before = entry && content && { mode: entry.mode, content };
  const after = withEntry(content ?? Buffer.from('# Changelog\n'), changelogEntry(proposal));
  return { path, before, after: { mode: entry?.mode ?? MODE.file, content: after } };
}
