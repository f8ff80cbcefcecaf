import { type Change, type FileVersion, textOf } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import type { Analysis, Measurements } from '../languages/analysis.ts';
import type { InspectedSource } from '../languages/modules.ts';
import { roleOf } from '../roles.ts';

/** One part of a score before it is weighed: a value from 0 to 1, and why. */
export interface Rating {
  value: number;
  reason: string;
}

export interface Measured {
  text: string;
  /** Absent for a format that is not code. */
  measurements?: Measurements;
}

/** An incumbent, and what the change makes of it. */
export interface Revision {
  before: Measured;
  after: Measured;
}

const isText = (version?: FileVersion): version is FileVersion =>
  version !== undefined && isRegular(version) && !version.content.includes(0);

function measured(version: FileVersion, analysis: Analysis | undefined): Measured {
  return { text: textOf(version), measurements: analysis?.status === 'parsed' ? analysis.measurements : undefined };
}

/** Tests are left out: they earn by what they catch, and cost nothing by their length. */
export function revisionsOf(change: Change, sources: readonly InspectedSource[]): Revision[] {
  return change.files.flatMap(({ path, before, after }) => {
    if (!isText(before) || !isText(after) || roleOf(path) === 'test') return [];
    const source = sources.find(({ file }) => file.path === path);
    return { before: measured(before, source?.before), after: measured(after, source?.after) };
  });
}
