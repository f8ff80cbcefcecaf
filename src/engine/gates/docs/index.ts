import type { ChangedFile } from '../../../repo/change.ts';
import { plural } from '../../../support/text.ts';
import type { Base } from '../../base.ts';
import { formatOf } from '../../formats/index.ts';
import type { Problem } from '../../formats/protocol.ts';
import { added, findingIn, revisedOf, tally, unexamined } from '../content.ts';
import type { Finding, Gate } from '../gate.ts';
import { auditPages, type PageAudit } from './audit.ts';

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
  async run({ change, base }) {
    const revised = change.files.filter(isPage).flatMap(revisedOf);
    const { pages, referrers, hostsOf } = await auditPages(base, revised, change.files);
    const findings: Finding[] = [];
    for (const { path, before, after } of pages)
      findings.push(...[...added(before, after), ...(await hostsOf(path))].map((problem) => findingIn(path, problem)));
    findings.push(
      ...referrers.flatMap(strandedLinks),
      ...unexamined(
        change.files.filter((file) => !isPage(file)),
        'a Markdown page',
      ),
    );
    const removals = change.files.filter(isPage).flatMap(removedContent);
    const count = (side: 'before' | 'after') => pages.flatMap((page) => page[side]).length;
    const left = Math.max(count('after'), removals.length > 0 ? count('before') : 0);
    const paths = change.files.filter(isPage).map(({ path }) => path);
    return {
      ...tally(plural(pages.length, 'page'), count('before'), left, paths),
      findings: [...findings, ...removals],
    };
  },
};

/** What the gate finds in a page of the base. */
export async function pageProblems(base: Base, path: string): Promise<Problem[]> {
  const { pages } = await auditPages(base, [{ path, text: (await base.tree.readText(path)) ?? '' }], []);
  return pages.flatMap(({ after }) => after);
}
