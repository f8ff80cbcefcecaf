import { posix } from 'node:path';
import type { ChangedFile } from '../../../repo/change.ts';
import { isRegular, type Tree } from '../../../repo/tree.ts';
import { once } from '../../../support/once.ts';
import type { Base } from '../../base.ts';
import { readPages } from '../../formats/ask.ts';
import { newHosts } from '../../formats/hosts.ts';
import { formatOf } from '../../formats/index.ts';
import type { Page, Problem } from '../../formats/protocol.ts';
import type { SourceText } from '../../languages/analysis.ts';
import { type Revised, unreadable } from '../content.ts';
import { linkProblem, resolverFor } from './links.ts';

export interface PageAudit {
  path: string;
  before: Problem[];
  after: Problem[];
}

const LINT_SETTINGS = ['-cli2.jsonc', '-cli2.yaml', '.jsonc', '.json', '.yaml', '.yml', 'rc'].map(
  (end) => `.markdownlint${end}`,
);
const MAX_PAGE_BYTES = 1024 * 1024;
const UNREAD: Omit<Page, 'status'> = { anchors: [], links: [], problems: [] };

/** The nearest settings of markdownlint, on the base. */
async function lintSettingsFor(page: string, tree: Tree): Promise<SourceText | undefined> {
  const folder = posix.dirname(page);
  for (const path of LINT_SETTINGS.map((name) => posix.join(folder, name))) {
    const text = await tree.readText(path);
    if (text !== undefined && (!path.includes('cli2') || /\bconfig"?\s*:/.test(text))) return { path, text };
  }
  return folder === '.' ? undefined : lintSettingsFor(folder, tree);
}

function pagesOf(tree: Tree, paths: Iterable<string>): Promise<SourceText[]> {
  return tree.readTexts(
    [...paths].filter((path) => {
      const entry = tree.entries.get(path);
      return formatOf(path) === 'markdown' && entry && isRegular(entry) && entry.size <= MAX_PAGE_BYTES;
    }),
  );
}

/** Whether a page's text could hold a link to `target`, by its name or its folder's. */
function mayLinkTo(target: string, { text }: SourceText): boolean {
  const { name } = posix.parse(target);
  return /^(readme|index)$/i.test(name) || !/^[\w.-]+$/.test(name) || text.includes(name);
}

/**
 * Reads both versions of `revised`, and follows their links among the files of each side.
 * `referrers` are the other pages whose links the change may break. `hostsOf` finds hosts that are new to the repository.
 */
export async function auditPages(base: Base, revised: readonly Revised[], files: readonly ChangedFile[]) {
  const { tree } = base;
  const sandbox = await base.sandbox();
  const deleted = files.filter(({ after }) => !after).map(({ path }) => path);
  const paths = new Set(
    [...tree.entries.keys(), ...files.map(({ path }) => path)].filter((path) => !deleted.includes(path)),
  );
  const sides = {
    before: {
      resolve: resolverFor(new Set(tree.entries.keys()), tree),
      pages: new Map<string, Omit<Page, 'status'>>(),
    },
    after: { resolve: resolverFor(paths, tree), pages: new Map<string, Omit<Page, 'status'>>() },
  };
  const { before, after } = sides;
  const allPages = once(() => pagesOf(tree, tree.entries.keys()));

  const versions = [];
  for (const { path, text, earlier } of revised) {
    const lint = { settings: await lintSettingsFor(path, tree) };
    versions.push({ side: after, question: { path, text, lint } });
    if (earlier !== undefined) versions.push({ side: before, question: { path, text: earlier, lint } });
  }
  const answers = await readPages(
    versions.map(({ question }) => question),
    sandbox,
  );
  for (const [index, answer] of answers.entries()) {
    const version = versions[index];
    version?.side.pages.set(
      version.question.path,
      answer.status === 'parsed' ? answer : { ...UNREAD, problems: [unreadable(answer)] },
    );
  }

  const hasLostAnchor = (path: string) =>
    before.pages.get(path)?.anchors.some((each) => !after.pages.get(path)?.anchors.includes(each));
  const weakened = [...deleted, ...revised.map(({ path }) => path).filter(hasLostAnchor)];
  const isUntouched = (path: string) => !files.some((file) => file.path === path) && !after.pages.has(path);
  const referrers = (weakened.length > 0 ? await allPages() : [])
    .filter((page) => isUntouched(page.path) && weakened.some((target) => mayLinkTo(target, page)))
    .map(({ path }) => path);
  const targets = [before, after].flatMap(({ pages, resolve }) =>
    [...pages].flatMap(([path, { links }]) => links.map(({ url }) => resolve(path, url))),
  );
  const anchored = targets.flatMap((target) => (target.status === 'found' && target.anchor ? target.path : []));
  const others = await pagesOf(tree, new Set([...referrers, ...anchored.filter(isUntouched)]));
  for (const [index, answer] of (await readPages(others, sandbox)).entries()) {
    for (const { pages } of answer.status === 'parsed' ? [before, after] : [])
      pages.set(others[index]?.path ?? '', { ...UNREAD, ...answer });
  }

  function auditOf(path: string): PageAudit {
    const [was = [], is = []] = [before, after].map(({ pages, resolve }) => {
      const { links, problems } = pages.get(path) ?? UNREAD;
      const anchorsOf = (target: string) => pages.get(target)?.anchors;
      return [...problems, ...links.flatMap((link) => linkProblem(link, resolve(path, link.url), anchorsOf) ?? [])];
    });
    return { path, before: was, after: is };
  }

  async function hostsOf(path: string): Promise<Problem[]> {
    const links = after.pages.get(path)?.links ?? [];
    const own = before.pages.get(path)?.links.map(({ url }) => url) ?? [];
    if (newHosts(links, own).length === 0) return [];
    const elsewhere = (await allPages()).flatMap(
      ({ text }) => text.match(/(?<=\]\(|\]: {1,40}|(?:href|src)=["']|<)https?:\/\/[\w.-]+/g) ?? [],
    );
    return newHosts(links, [...own, ...new Set(elsewhere)]);
  }

  return { pages: revised.map(({ path }) => auditOf(path)), referrers: referrers.map(auditOf), hostsOf };
}
