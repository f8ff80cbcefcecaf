import { holdsCredentials } from '../../repo/denylist.ts';
import { isRegular, type Tree, type TreeEntry } from '../../repo/tree.ts';
import { RESULTS_PATH } from '../../sandbox/sandbox.ts';
import { keyOf } from '../../support/digest.ts';
import { languageOf } from '../languages/index.ts';
import { roleOf } from '../roles.ts';
import type { Layer } from '../workspace/layers.ts';
import type { TreeRun } from '../workspace/workspace.ts';

export const NOTES_FILE = 'notes';
export const NOTES_PATH = `${RESULTS_PATH}/${NOTES_FILE}`;

/** A digest, since a path might not be safe inside a string of the file's language. */
const noteOf = (path: string) => `loaded ${keyOf(path)}`;

/** A marker in the source survives any compiler, bundler and runner, where a hook in the loader would not. */
const markerOf = (path: string) => languageOf(path)?.files.loadMarker?.(NOTES_PATH, noteOf(path)) ?? '';

const isSource = (path: string, entry: TreeEntry) => isRegular(entry) && roleOf(path) === 'source';

export const sourcesOf = ({ entries }: Tree): string[] =>
  [...entries].flatMap(([path, entry]) => (isSource(path, entry) ? path : []));

export const MARKED_SOURCES: Layer = {
  name: 'marked',
  includes: (path, entry) =>
    isSource(path, entry) && !holdsCredentials(path) && languageOf(path)?.files.loadMarker !== undefined,
  endingOf: markerOf,
};

export function withLoadMarkers(files: TreeRun['files'], marked: readonly string[]): TreeRun['files'] {
  const paths = new Set(marked);
  return files.map(({ path, after }) => {
    if (!paths.has(path) || !after || !isRegular(after)) return { path, after };
    return { path, after: { ...after, content: Buffer.concat([after.content, Buffer.from(markerOf(path))]) } };
  });
}

export const loadedAmong = (marked: readonly string[], notes: ReadonlySet<string>): string[] =>
  marked.filter((path) => notes.has(noteOf(path)) || notes.has(`loaded ${path}`));
