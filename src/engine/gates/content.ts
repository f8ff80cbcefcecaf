import { type ChangedFile, type FileVersion, textOf } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import { oneLine, plural } from '../../support/text.ts';
import type { Work } from '../evidence/accounts.ts';
import type { Problem, Unparsed } from '../formats/protocol.ts';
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

/** The problems of `after` that `before` lacks. Where there are more of a kind, the last ones count as new. */
export function added<Each extends Problem>(before: readonly Problem[], after: readonly Each[]): Each[] {
  const keyOf = ({ rule, identity }: Problem) => `${rule}\0${identity}`;
  const left = new Map<string, number>();
  for (const problem of before) left.set(keyOf(problem), (left.get(keyOf(problem)) ?? 0) + 1);
  return after.filter((problem) => {
    const count = left.get(keyOf(problem)) ?? 0;
    left.set(keyOf(problem), count - 1);
    return count <= 0;
  });
}

export function findingIn(file: string, { rule, weight, message, mend, identity, line, column }: Problem): Finding {
  return { rule, weight, message: oneLine(message, 400), mend, identity, file, line, column };
}

export function unreadable({ message, position }: Unparsed): Problem {
  return { rule: 'unreadable', weight: 'fault', message: `${message.replace(/\.$/, '')}.`, identity: '', ...position };
}

/** A task type for content runs few gates, so whatever else a change holds would pass unseen. */
export function unexamined(files: readonly ChangedFile[], kind: string): Finding[] {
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

/** What a gate did with the `paths` that it examined. The score reads the two counts. */
export function tally(
  subject: string,
  before: number,
  after: number,
  paths: readonly string[],
): Omit<GateOutcome, 'findings'> {
  const change = before === after ? plural(after, 'finding') : `${plural(before, 'finding')} before, ${after} now`;
  return {
    summary: `${subject}: ${change}`,
    evidence: { findings_before: before, findings_after: after },
    work: paths.flatMap((file): Work | [] =>
      languageOf(file) ? [] : { file, done: 'compared', covers: true, note: 'as text, with no run' },
    ),
    ...(paths.length === 0 && { status: 'skipped' }),
  };
}
