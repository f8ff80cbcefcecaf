import picomatch from 'picomatch';

/** Matches what a pattern of sluice.yaml names: a file, all that is in a folder, or the files of a glob. */
export function pathMatcher(pattern: string): (path: string) => boolean {
  if (pattern === '.') return () => true;
  // Taken literally too, because real paths such as app/(shop)/[id].ts hold glob characters.
  const literal = `${pattern.normalize().replace(/\/(\*\*)?$/, '')}/`;
  const withPlainBrackets = pattern.normalize().replace(/(?<![\\?*+@!])\(([^()|]*)\)/g, '\\($1\\)');
  const glob = picomatch(withPlainBrackets, { dot: true, nonegate: true });
  return (path) => `${path.normalize()}/`.startsWith(literal) || glob(path.normalize());
}
