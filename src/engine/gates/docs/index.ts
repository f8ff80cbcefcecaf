import { posix } from 'node:path';
import type { ChangedFile } from '../../../repo/change.ts';
import { isRegular, type Tree } from '../../../repo/tree.ts';
import { once } from '../../../support/once.ts';
import { plural } from '../../../support/text.ts';
import type { Base } from '../../base.ts';
import { formatOf } from '../../formats/index.ts';
import { type Page, type Problem, readPages } from '../../formats/protocol.ts';
import type { SourceText } from '../../languages/analysis.ts';
import {
  type Audit,
  added,
  asOnBase,
  findingIn,
  newHosts,
  outcomeOf,
  problemsIn,
  type Revised,
  revisedOf,
} from '../content.ts';
import type { Finding, Gate } from '../gate.ts';
import { linkProblem, resolverFor } from './links.ts';

interface PageAudit {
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
async function auditPages(base: Base, revised: readonly Revised[], files: readonly ChangedFile[]) {
  const { tree } = base;
  const sandbox = await base.sandbox();
  const deleted = files.filter(({ after }) => !after).map(({ path }) => path);
  const paths = new Set(
    [...tree.entries.keys(), ...files.map(({ path }) => path)].filter((path) => !deleted.includes(path)),
  );
  const sideOf = (all: Set<string>) => ({ resolve: resolverFor(all, tree), pages: new Map<string, typeof UNREAD>() });
  const [before, after] = [sideOf(new Set(tree.entries.keys())), sideOf(paths)];
  const allPages = once(() => pagesOf(tree, tree.entries.keys()));

  const versions = [];
  for (const { path, text, earlier } of revised) {
    const lint = { settings: await lintSettingsFor(path, tree) };
    versions.push({ side: after, question: { path, text, lint } });
    if (earlier !== undefined) versions.push({ side: before, question: { path, text: earlier, lint } });
  }
  const questions = versions.map(({ question }) => question);
  for (const [index, answer] of (await readPages(questions, sandbox)).entries())
    versions[index]?.side.pages.set(questions[index]?.path ?? '', {
      ...UNREAD,
      ...answer,
      problems: problemsIn(answer),
    });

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

const isPage = ({ path }: { path: string }) => formatOf(path) === 'markdown';

/** The other page may be one that agents cannot read, so only what it needs is told, and where. */
function strandedLinks({ path, before, after }: PageAudit): Finding[] {
  return added(before, after).map(({ rule, weight, identity, line }) => {
    const isAnchor = rule === 'broken_anchor';
    const cut = isAnchor ? identity.indexOf('#') : identity.length;
    const [file, anchor] = [identity.slice(0, cut), identity.slice(cut)];
    return findingIn(file, {
      rule: isAnchor ? 'anchor_removed' : 'file_removed',
      weight,
      message: `${isAnchor ? `The anchor ${anchor} of ${file}` : file} is gone, and ${path}:${line} links to it.`,
      mend: isAnchor
        ? `Keep the heading, or put <a id="${anchor.slice(1)}"></a> before the new one.`
        : 'Mend that link too.',
      identity: `${path} ${identity}`,
    });
  });
}

/** Taking the text away takes its faults with it, so that is for a person to judge. */
function removedContent({ path, before, after }: ChangedFile): Finding[] {
  if (!before || !after || after.content.length * 2 >= before.content.length) return [];
  const message = `${path} has lost more than half of its text.`;
  return [{ rule: 'content_removed', weight: 'doubt', file: path, message, mend: 'Send the whole page.' }];
}

export const docs: Gate = {
  name: 'docs',
  rejectCode: 'docs',
  runsCode: false,
  async run({ change: { files }, base }) {
    const changed = files.filter(isPage);
    const { pages, referrers, hostsOf } = await auditPages(base, changed.flatMap(revisedOf), files);
    const audits: Audit[] = [];
    for (const { path, before, after } of pages) {
      const problems = [...added(before, after), ...(await hostsOf(path))];
      audits.push({ before, after, findings: problems.map((problem) => findingIn(path, problem)) });
    }
    audits.push({
      before: [],
      after: [],
      findings: [...referrers.flatMap(strandedLinks), ...changed.flatMap(removedContent)],
    });
    const seen = changed.map(({ path }) => path);
    return outcomeOf(audits, { subject: plural(pages.length, 'page'), seen, files, kind: 'a Markdown page' });
  },
};

/** What the gate finds in a page of the base. */
export async function pageProblems(base: Base, path: string): Promise<Problem[]> {
  const { pages } = await auditPages(base, [await asOnBase(base, path)], []);
  return pages.flatMap(({ after }) => after);
}
