import { posix } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import { isRegular, type Tree } from '../../../repo/tree.ts';
import { formatOf } from '../../formats/index.ts';
import type { Link, Problem } from '../../formats/protocol.ts';
import { hostOf } from '../content.ts';

export type Destination =
  /** `anchor` is given only where `path` is a page. */
  | { status: 'found'; path: string; anchor?: string }
  | { status: 'missing'; path: string; isCertain: boolean }
  | { status: 'elsewhere' };

export type Resolver = (from: string, url: string) => Destination;

/** With one of these, pages are also served under other names than their files'. */
const SITE_SETTINGS =
  /(^|\/)(mkdocs\.ya?ml|_config\.yml|book\.toml|hugo\.\w+|conf\.py|\.nojekyll|(docusaurus|astro|eleventy)\.config\.\w+|\.(vitepress|vuepress)\/.*)$/;

/** A forge's own pages, which a link reaches by climbing out of the files. */
const FORGE_PAGE =
  /^(\.\.\/)+(-\/)?(issues|pulls?|merge_requests|wikis?|releases|tags|actions|discussions|graphs|commits?|compare|labels|security|tree|blob)\b/;

const FROM_FORGE_ROOT = /^\/[\w.-]+\/[\w.-]+\/(blob|tree|issues|pull|releases|wiki)\b/;

const ALWAYS_THERE = ['', 'top', 'readme'];

/** Follows links among `paths`, the files of one side of a change. */
export function resolverFor(paths: ReadonlySet<string>, tree: Tree): Resolver {
  const foldersOf = (path: string) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
  const folders = new Set(['.', ...[...paths].flatMap(foldersOf)]);
  const isSite = [...tree.entries.keys()].some((path) => SITE_SETTINGS.test(path));
  const isOpaque = (path: string) => paths.has(path) && !isRegular(tree.entries.get(path) ?? { mode: '100644' });
  const indexOf = (folder: string) =>
    ['README.md', 'readme.md', 'Readme.md', 'index.md']
      .map((name) => posix.join(folder, name))
      .find((each) => paths.has(each));

  function fileAt(path: string): string | undefined {
    if (paths.has(path) || foldersOf(path).some(isOpaque)) return path;
    if (folders.has(path)) return indexOf(path) ?? path;
    return isSite ? [`${path.replace(/\.html$/, '')}.md`, `${path}.mdx`].find((each) => paths.has(each)) : undefined;
  }

  return (from, url) => {
    if (hostOf(url) !== undefined || /\{[{%]|\$\{/.test(decoded(url))) return { status: 'elsewhere' };
    const [, written = '', fragment = ''] = /^([^?#]*)[^#]*#?(.*)$/s.exec(url) ?? [];
    const isRooted = written.startsWith('/');
    // A site's root may be any folder above the page.
    const starts = isRooted
      ? ['.', ...foldersOf(from)].flatMap((root) => [root, `${root}/public`, `${root}/static`])
      : [posix.dirname(from)];
    const readings = written
      ? starts.map((start) => posix.join(start, decoded(written)).replace(/(.)\/$/, '$1'))
      : [from];
    const path = readings.map(fileAt).find(Boolean);
    const [first = from] = readings;
    if (!path && (FORGE_PAGE.test(first) || FROM_FORGE_ROOT.test(written))) return { status: 'elsewhere' };
    if (!path)
      return { status: 'missing', path: first, isCertain: !isSite || (!isRooted && /\.(md|markdown)$/i.test(first)) };
    const anchor = decoded(fragment)
      .replace(/^user-content-|:~:.*/, '')
      .toLowerCase();
    const isPage = formatOf(path) === 'markdown' && paths.has(path) && !isOpaque(path);
    return { status: 'found', path, anchor: isPage && !ALWAYS_THERE.includes(anchor) ? anchor : undefined };
  };
}

/** `anchorsOf` is undefined for a page that could not be read. */
export function linkProblem(
  { url, line, isImage }: Link,
  destination: Destination,
  anchorsOf: (path: string) => readonly string[] | undefined,
): Problem | undefined {
  if (destination.status === 'elsewhere') return undefined;
  const { path } = destination;
  const subject = `The ${isImage ? 'image' : 'link'} ${decoded(url)}`;
  if (destination.status === 'missing') {
    const message = `${subject} leads nowhere: there is no ${path}.`;
    const mend = `Correct the path${destination.isCertain ? '' : ', unless the site that is built has it'}.`;
    const weight = destination.isCertain ? 'fault' : 'doubt';
    return { rule: 'broken_link', weight, message, mend, identity: path, line };
  }
  const { anchor } = destination;
  if (anchor === undefined || anchorsOf(path)?.some((each) => each.toLowerCase() === anchor) !== false)
    return undefined;
  const message = `${subject} leads nowhere: ${path} has no such heading or id.`;
  const mend = 'Correct the link, or keep the heading as it was.';
  return { rule: 'broken_anchor', weight: 'fault', message, mend, identity: `${path}#${anchor}`, line };
}
