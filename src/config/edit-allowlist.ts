import { isDeepStrictEqual } from 'node:util';
import {
  type Document,
  isCollection,
  isNode,
  isSeq,
  type Node,
  parseDocument,
  stringify,
  visit,
  type YAMLSeq,
} from 'yaml';
import { SluiceError } from '../support/errors.ts';
import { parseRepoConfig } from './parse-repo-config.ts';
import { CONFIG_FILE, type RepoConfig } from './repo-config.ts';

type Entry = RepoConfig['files'][number];

interface Edit {
  /** What `files` must be afterwards. */
  expected(files: Entry[]): Entry[];
  /** For a list with dashes, which is edited as text so that no other line changes. */
  inLines(lines: string[], items: Item[]): string[];
  /** For any other form. The writer keeps comments, but not their alignment. */
  inDocument(document: Document, list: YAMLSeq): void;
}

/** The lines of one item of the list: from its dash up to, but not including, `end`. */
interface Item {
  start: number;
  end: number;
}

const isComment = (line: string) => /^\s*(#|$)/.test(line);

/** A block's own range also takes in the comments that follow it. */
function endOfValues(item: Node): number {
  let end = 0;
  visit(item, {
    Node(_, node) {
      if (!isCollection(node) || node.flow) end = Math.max(end, node.range?.[1] ?? 0);
    },
  });
  return end;
}

function itemsOf(text: string, list: YAMLSeq): Item[] {
  const lines = text.split('\n');
  const lineAt = (offset = 0) => text.slice(0, offset).split('\n').length - 1;
  return list.items.filter(isNode).map((item) => {
    const first = lineAt(item.range?.[0]);
    return {
      start: lines.findLastIndex((line, index) => index <= first && /^\s*-/.test(line)),
      end: lineAt(text.slice(0, endOfValues(item)).trimEnd().length) + 1,
    };
  });
}

function editedText(text: string, edit: Edit): string {
  const document: Document = parseDocument(text);
  const present = document.get('files', true);
  if (isSeq(present) && !present.flow) return edit.inLines(text.split('\n'), itemsOf(text, present)).join('\n');
  const list = isSeq(present) ? present : (document.createNode(document.get('files') ? [present] : []) as YAMLSeq);
  if (isNode(present) && present !== list) list.commentBefore = present.comment;
  if (list.items.length === 0) Object.assign(list, { flow: false });
  edit.inDocument(document, list);
  document.set('files', list);
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** The result is read again, and must differ from the original in nothing but the edit. */
function apply(source: Buffer, edit: Edit): Buffer {
  const before = parseRepoConfig(source, CONFIG_FILE);
  const [, mark = '', text = ''] = source.toString().match(/^(\uFEFF?)(.*)$/s) ?? [];
  try {
    const edited = editedText(text.replaceAll('\r\n', '\n'), edit);
    const result = Buffer.from(mark + (text.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited));
    const plain = (config: RepoConfig): unknown => JSON.parse(JSON.stringify(config));
    const wanted = { ...before, files: edit.expected(before.files) };
    if (isDeepStrictEqual(plain(parseRepoConfig(result, CONFIG_FILE)), plain(wanted))) return result;
  } catch {}
  throw new SluiceError(`${CONFIG_FILE} is written in a way that Sluice cannot edit safely, such as with aliases.`, {
    mend: 'Edit it by hand, and commit it.',
    origin: 'policy',
  });
}

export function withEntry(source: Buffer, entry: Entry): Buffer {
  const written = (document: Document) => {
    const node = document.createNode(entry);
    Object.assign(node.get('tasks') ?? {}, { flow: true });
    return node;
  };
  return apply(source, {
    expected: (files) => [...files, entry],
    inLines(lines, items) {
      const { start, end } = items.at(-1) ?? { start: 0, end: 0 };
      const indent = lines[start]?.match(/^ */)?.[0] ?? '';
      const added = stringify([written(parseDocument(''))], { lineWidth: 0, flowCollectionPadding: false });
      return lines.toSpliced(
        end,
        0,
        ...added
          .trimEnd()
          .split('\n')
          .map((line) => line && indent + line),
      );
    },
    inDocument: (document, list) => list.add(written(document)),
  });
}

/** Removes every entry with this path. Comments on lines of their own stay. */
export function withoutEntry(source: Buffer, path: string): Buffer {
  const { files } = parseRepoConfig(source, CONFIG_FILE);
  const isRetired = (_: unknown, index: number) => files[index]?.path === path;
  return apply(source, {
    expected: () => files.filter((entry) => entry.path !== path),
    inLines(lines, items) {
      const retired = items.filter(isRetired);
      const isInside = (index: number) => retired.some(({ start, end }) => index >= start && index < end);
      return lines.filter((line, index) => isComment(line) || !isInside(index));
    },
    inDocument(_, list) {
      list.items = list.items.filter((item, index) => !isRetired(item, index));
    },
  });
}
