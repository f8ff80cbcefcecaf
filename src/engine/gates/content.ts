import { type ChangedFile, type FileVersion, textOf } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import { surplusOver } from '../../support/lists.ts';
import { oneLine, plural } from '../../support/text.ts';
import type { Base } from '../base.ts';
import type { Work } from '../evidence/accounts.ts';
import type { Link, Problem } from '../formats/protocol.ts';
import type { Invalid } from '../languages/analysis.ts';
import { languageOf } from '../languages/index.ts';
import type { Finding, GateOutcome } from './gate.ts';

/** A changed file that a gate examines. `earlier` is the base's text. */
export interface Revised {
  path: string;
  text: string;
  earlier?: string;
}

const PICTURE = /\.(png|jpe?g|gif|webp|avif|ico)$/i;

/** Parsers differ on a carriage return that stands alone, which old editors end lines with. */
const linesOf = (version: FileVersion): string => textOf(version).replace(/\r(?!\n)/g, '\n');

export function revisedOf({ path, before, after }: ChangedFile): Revised | [] {
  if (!after || !isRegular(after)) return [];
  return { path, text: linesOf(after), earlier: before && isRegular(before) ? linesOf(before) : undefined };
}

/** The base's own version of a file. */
export const asOnBase = async ({ tree }: Base, path: string): Promise<Revised> => ({
  path,
  text: (await tree.readText(path)) ?? '',
});

/** The problems of `after` that `before` lacks. */
export const added = <Each extends Problem>(before: readonly Problem[], after: readonly Each[]): Each[] =>
  after.filter(surplusOver(before, ({ rule, identity }) => `${rule}\0${identity}`));

export function findingIn(file: string, { rule, weight, message, mend, identity, line, column }: Problem): Finding {
  return { rule, weight, message: oneLine(message, 400), mend, identity, file, line, column };
}

export function unreadable({ message, position }: Invalid): Problem {
  return { rule: 'unreadable', weight: 'fault', message: `${message.replace(/\.$/, '')}.`, identity: '', ...position };
}

export const problemsIn = (answer: Invalid | { status: 'parsed'; problems: Problem[] }): Problem[] =>
  answer.status === 'parsed' ? answer.problems : [unreadable(answer)];

/** A task type for content runs few gates, so whatever else a change holds would pass unseen. */
function unexamined(files: readonly ChangedFile[], kind: string): Finding[] {
  return files
    .filter(({ path }) => !PICTURE.test(path))
    .map(({ path, after }) => ({
      rule: 'not_examined',
      weight: 'doubt',
      file: path,
      message: `${path} ${after ? `is not ${kind}` : 'is deleted'}, so this gate says nothing about it.`,
      mend: 'Check it under a task type that fits, such as feature.',
    }));
}

/** One file's problems on each side, and what the gate says about the step between them. */
export interface Audit {
  before: Problem[];
  after: Problem[];
  findings: Finding[];
}

interface Scope {
  /** Such as `3 pages`. */
  subject: string;
  /** The paths that the gate examined, among `files`. */
  seen: readonly string[];
  files: readonly ChangedFile[];
  /** What the others are not. */
  kind: string;
}

/** The score reads the two counts. */
export function outcomeOf(audits: readonly Audit[], { subject, seen, files, kind }: Scope): GateOutcome {
  const findings = audits.flatMap((audit) => audit.findings);
  const count = (side: 'before' | 'after') => audits.flatMap((audit) => audit[side]).length;
  const before = count('before');
  // A finding that went with the content is not fixed.
  const after = Math.max(count('after'), findings.some(({ rule }) => rule === 'content_removed') ? before : 0);
  const change = before === after ? plural(after, 'finding') : `${plural(before, 'finding')} before, ${after} now`;
  const others = files.filter(({ path }) => !seen.includes(path));
  return {
    summary: `${subject}: ${change}`,
    findings: [...findings, ...unexamined(others, kind)],
    evidence: { findings_before: before, findings_after: after },
    work: seen.flatMap((file): Work | [] =>
      languageOf(file) ? [] : { file, done: 'compared', covers: true, note: 'as text, with no run' },
    ),
    ...(seen.length === 0 && { status: 'skipped' }),
  };
}

const HERE = 'relative.invalid';

/** Where a link leads outside the repository, as a browser would read it; undefined for a relative link. */
export function hostOf(url: string): string | undefined {
  const base = `${/^https:/i.test(url) ? 'http' : 'https'}://${HERE}/`;
  if (!URL.canParse(url, base)) return url.slice(0, 60);
  const { protocol, hostname, pathname } = new URL(url, base);
  if (protocol === 'mailto:') return pathname.split('@').at(-1)?.toLowerCase();
  if (!/^https?:$/.test(protocol)) return `${protocol}${hostname}`;
  return hostname === HERE ? undefined : hostname.replace(/^www\./, '');
}

/** One doubt for each host that `known` does not lead to. */
export function newHosts(links: readonly (string | Link)[] = [], known: readonly string[] = []): Problem[] {
  const seen = new Set(known.map(hostOf));
  const mend = 'Sluice follows no link. See for yourself where it leads.';
  return links.flatMap((link) => {
    const [host, line] = typeof link === 'string' ? [hostOf(link)] : [hostOf(link.url), link.line];
    if (host === undefined || seen.has(host)) return [];
    seen.add(host);
    return {
      rule: 'new_host',
      weight: 'doubt',
      message: `It links to a new host: ${host}.`,
      mend,
      identity: host,
      line,
    };
  });
}
