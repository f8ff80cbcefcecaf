import { SluiceError } from '../support/errors.ts';
import type { Change, ChangedFile, FileVersion } from './change.ts';
import { isRegular, MODE, type Tree } from './tree.ts';

interface NewContent {
  path: string;
  content: Buffer;
}

// Latin-1 maps bytes to characters one to one, so bytes that are not UTF-8 reach the gates as they were sent.
const BYTES = 'latin1';
const MARK = Buffer.from('\uFEFF').toString(BYTES);

/** The change that replaces one file and may add a test file. It has no files when nothing would differ. */
export async function replacementChange(
  tree: Tree,
  { path, content, tests }: NewContent & { tests?: NewContent },
): Promise<Change> {
  const before = await incumbentAt(tree, path);
  const conformed = conform(content, before.content);
  if (conformed.equals(before.content)) return { baseCommit: tree.commit, files: [] };
  const replaced: ChangedFile = { path, before, after: { mode: before.mode, content: conformed } };
  return { baseCommit: tree.commit, files: tests ? [replaced, testFile(tests, before)] : [replaced] };
}

/** The change that adds a test file for `subject`, and nothing else. */
export async function testsChange(tree: Tree, subject: string, tests: NewContent): Promise<Change> {
  return { baseCommit: tree.commit, files: [testFile(tests, await incumbentAt(tree, subject))] };
}

async function incumbentAt(tree: Tree, path: string): Promise<FileVersion> {
  const entry = tree.entries.get(path);
  const content = await tree.read(path);
  if (!entry || !content) throw new SluiceError(`The base has no file ${path}.`, { mend: 'Name a committed file.' });
  if (!isRegular(entry)) throw new SluiceError(`${path} is a link or a submodule, not a file.`);
  return { mode: entry.mode, content };
}

/** A new test file is saved as its subject is. */
const testFile = ({ path, content }: NewContent, subject: FileVersion): ChangedFile => ({
  path,
  after: { mode: MODE.file, content: conform(content, subject.content) },
});

/** Gives `content` the incumbent's byte-order mark, line endings and final newline. */
export function conform(content: Buffer, incumbent: Buffer): Buffer {
  const model = incumbent.toString(BYTES);
  const text = content.toString(BYTES);
  // With mixed endings on the base, an answer that differs only in them would otherwise count as a change.
  if (bare(text) === bare(model)) return incumbent;

  const windowsEndings = model.split('\r\n').length - 1;
  const ending = windowsEndings * 2 > model.split('\n').length - 1 ? '\r\n' : '\n';
  const body = bare(text).replaceAll('\n', ending);
  return Buffer.from((model.startsWith(MARK) ? MARK : '') + body + (model.endsWith('\n') ? ending : ''), BYTES);
}

function bare(text: string): string {
  const lines = (text.startsWith(MARK) ? text.slice(MARK.length) : text).split(/\r\n?|\n/);
  while (lines.at(-1) === '') lines.pop();
  return lines.join('\n');
}
