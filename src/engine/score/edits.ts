import { diffArrays } from 'diff';
import { surplusOver } from '../../support/lists.ts';
import { plural } from '../../support/text.ts';
import type { Rating, Revision } from './revisions.ts';

/** A diff takes time that grows with the square of its length, and this one runs in the server's process. */
const MAX_EDITS = 600;

/** Words and signs, but for the signs that formatters add, drop and swap. */
const TOKEN = /[\p{L}\p{N}_]+|[^\s'"`;,(){}$\\]/gu;

/** The changed lines of both sides, by what happened to them. */
interface Edits {
  edited: number;
  reformatted: number;
  renamed: number;
  /** The incumbent's names that were swapped for others. */
  oldNames: Set<string>;
}

interface Hunk {
  removed: string[];
  added: string[];
}

interface Line {
  text: string;
  isEdited: boolean;
  isRenamed: boolean;
  /** The lines of the other side with which it shares tokens. */
  partners: Set<Line>;
}

const tokensIn = (line: string): string[] => line.match(TOKEN) ?? [];

/** A blank line or a lone bracket does not end a hunk: it matches by chance. */
function hunksOf({ before, after }: Revision): Hunk[] {
  const [removed, added] = [before.text.split('\n'), after.text.split('\n')];
  const runs = diffArrays(removed, added, { maxEditLength: MAX_EDITS });
  if (!runs) {
    const [old, now] = [new Set(removed), new Set(added)];
    return [{ removed: removed.filter((line) => !now.has(line)), added: added.filter((line) => !old.has(line)) }];
  }
  const hunks: Hunk[] = [];
  let hunk: Hunk = { removed: [], added: [] };
  for (const run of runs) {
    if (run.removed) hunk.removed = hunk.removed.concat(run.value);
    else if (run.added) hunk.added = hunk.added.concat(run.value);
    else if (run.value.some((line) => tokensIn(line).length > 0)) {
      hunks.push(hunk);
      hunk = { removed: [], added: [] };
    }
  }
  return [...hunks, hunk];
}

/** The names that the two sides do not declare equally often. */
function unsettledNames({ before, after }: Revision): Set<string> {
  const [old = [], now = []] = [before, after].map(({ measurements }) => measurements?.names.flatMap(tokensIn));
  return new Set([...old.filter(surplusOver(now, String)), ...now.filter(surplusOver(old, String))]);
}

/** An edit that only adds to a line, or only takes from it, leaves every token of its other version in place. */
const hasEditedTwin = ({ partners }: Line): boolean =>
  partners.size === 1 && [...partners].every((twin) => twin.isEdited && twin.partners.size === 1);

function countHunk({ removed, added }: Hunk, unsettled: Set<string>, edits: Edits): void {
  const linesOf = (texts: string[]) =>
    texts.map((text): Line => ({ text, isEdited: false, isRenamed: false, partners: new Set() }));
  const [oldLines, newLines] = [linesOf(removed), linesOf(added)];
  const tokensOf = (lines: Line[]) =>
    lines.flatMap((line) => tokensIn(line.text).map((text) => ({ text, line, key: unsettled.has(text) ? '' : text })));
  const [old, now] = [tokensOf(oldLines), tokensOf(newLines)];
  const runs = diffArrays(old, now, { comparator: (a, b) => a.key === b.key, maxEditLength: MAX_EDITS });
  if (!runs) {
    edits.edited += removed.length + added.length;
    return;
  }

  let position = 0;
  for (const run of runs) {
    for (const token of run.value) {
      const counterpart = run.added ? undefined : old[position++];
      if (run.added || run.removed) token.line.isEdited = true;
      else if (counterpart) {
        counterpart.line.partners.add(token.line);
        token.line.partners.add(counterpart.line);
        if (counterpart.text === token.text) continue;
        counterpart.line.isRenamed = token.line.isRenamed = true;
        edits.oldNames.add(counterpart.text);
      }
    }
  }

  const lines = [...oldLines, ...newLines];
  const hasEdit = lines.some(({ isEdited }) => isEdited);
  const trimmed = (texts: string[]) => new Set(texts.map((text) => text.trim()));
  const [oldTexts, newTexts] = [trimmed(removed), trimmed(added)];
  // Unwrapping a block shifts its lines and drops its brackets. That is part of the edit.
  const followsEdit = (text: string) =>
    hasEdit && (tokensIn(text).length === 0 || (oldTexts.has(text.trim()) && newTexts.has(text.trim())));
  // In a passage that is mostly rewritten, the other lines match by chance.
  const isRewritten =
    2 * lines.filter(({ isEdited }) => isEdited).length > lines.filter(({ text }) => tokensIn(text).length > 0).length;
  for (const line of lines) {
    if (line.isEdited || isRewritten || followsEdit(line.text) || hasEditedTwin(line)) edits.edited++;
    else if (line.isRenamed) edits.renamed++;
    else edits.reformatted++;
  }
}

export function editsIn(revisions: readonly Revision[]): Edits {
  const edits: Edits = { edited: 0, reformatted: 0, renamed: 0, oldNames: new Set() };
  for (const revision of revisions) {
    const unsettled = unsettledNames(revision);
    for (const hunk of hunksOf(revision)) countHunk(hunk, unsettled, edits);
  }
  return edits;
}

const MASS_RENAMING = 4;
/** For a change that does nothing else. It outweighs all that better names can earn. */
const RENAMING_PENALTY = 0.5;

const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function rateDiff(revisions: readonly Revision[]): Rating {
  const { edited, reformatted, renamed, oldNames } = editsIn(revisions);
  const lines = Math.max(1, edited + reformatted + renamed);
  const renaming = oldNames.size >= MASS_RENAMING ? renamed / lines : 0;
  const faults = [
    ...(reformatted > 0 ? [`${percent(reformatted / lines)} of the changed lines only reformat`] : []),
    ...(renaming > 0 ? [`${percent(renaming)} of the changed lines only swap ${plural(oldNames.size, 'name')}`] : []),
  ];
  return {
    value: 1 - reformatted / lines - RENAMING_PENALTY * renaming,
    reason: faults.join('; ') || 'no reformatting or mass renaming',
  };
}
