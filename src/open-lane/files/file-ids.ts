import { sha256 } from '../../support/digest.ts';

const MAX_WORDS_LENGTH = 80;

const wordsOf = (path: string) =>
  path
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .replace(/^_|_$/g, '');

/**
 * Names each of `paths`: `src/slug.js` is `src_slug_js`. Where words alone would clash or lose letters, a hash of the
 * path follows. An id is safe in a URL and in a branch's name.
 */
export function fileIdsFor(paths: string[]): (path: string) => string {
  const uses = new Map<string, number>();
  for (const words of paths.map(wordsOf)) uses.set(words, (uses.get(words) ?? 0) + 1);
  return (path) => {
    const words = wordsOf(path);
    const suffices =
      uses.get(words) === 1 && words !== '' && words.length <= MAX_WORDS_LENGTH && !/\P{ASCII}/u.test(path);
    return suffices ? words : `${words.slice(-MAX_WORDS_LENGTH) || 'file'}-${sha256(path).slice(0, 10)}`;
  };
}
