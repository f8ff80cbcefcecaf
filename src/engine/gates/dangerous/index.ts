import { oneLine, plural, someOf } from '../../../support/text.ts';
import type { InspectedSource } from '../../languages/modules.ts';
import { modulesOfChange } from '../../languages/modules.ts';
import { roleOf } from '../../roles.ts';
import type { Finding, Gate, GateInput } from '../gate.ts';
import { addedUses } from './added.ts';
import type { Use } from './imported.ts';
import { protectedPaths } from './protected-paths.ts';
import { scannerFindings } from './scanned.ts';
import { WORDING } from './wording.ts';

function findingOf(
  { capability, subject, target, through, line, column }: Use,
  { file, before }: InspectedSource,
): Finding {
  const { does, mend } = WORDING[capability];
  const how = oneLine(through ? `${subject} in ${through}, which it imports` : subject, 200);
  return {
    rule: capability,
    message: `${file.path} ${before ? 'now ' : ''}${does}: ${how}.`,
    mend: through ? 'Import only a module that does not.' : mend,
    identity: through ?? target ?? capability,
    file: file.path,
    line,
    column,
    // What an incumbent that does not parse could do is not known.
    weight: before?.status === 'invalid' ? 'doubt' : 'fault',
  };
}

/** One finding for each thing to mend: an import that brings a capability in several ways is one. */
function distinct(uses: Use[]): Use[] {
  const keyOf = ({ capability, target, through, line }: Use) => `${capability} ${through ? line : target}`;
  return [...new Map(uses.toReversed().map((use) => [keyOf(use), use])).values()].sort((a, b) => a.line - b.line);
}

/** The kinds of capability in each revised source file. One that moved into a new import is not gone. */
function capabilityCount(sources: InspectedSource[], side: 'before' | 'after'): number {
  const kinds = sources.flatMap(({ file, before, after }) => {
    if (before?.status !== 'parsed' || after?.status !== 'parsed' || roleOf(file.path) === 'test') return [];
    const known = new Set(before.imports.map(({ specifier }) => specifier));
    const mayHaveMoved = after.imports.some(({ specifier }) => !known.has(specifier));
    const { capabilities } = side === 'before' || mayHaveMoved ? before : after;
    return capabilities.filter(({ isLatent }) => !isLatent).map(({ capability }) => `${capability} ${file.path}`);
  });
  return new Set(kinds).size;
}

/** The capabilities that a change adds. */
export async function capabilityFindings(
  input: Pick<GateInput, 'change' | 'base' | 'sandbox' | 'inspection'>,
): Promise<Finding[]> {
  const sources = await input.inspection.sources();
  const sidesFor = modulesOfChange(sources, input);
  const findings: Finding[] = [];
  for (const source of sources) {
    if (source.after?.status !== 'parsed') continue;
    const sides = sidesFor(source.language);
    const known = sides.after.unread.size;
    const uses = await addedUses(source, source.after, input.base.tree, sides);
    findings.push(...distinct(uses).map((use) => findingOf(use, source)));
    const unread = [...sides.after.unread].slice(known);
    if (unread.length === 0) continue;
    const file = source.file.path;
    const message = `A new import of ${file} brings more files, or larger ones, than Sluice reads: ${someOf(unread)}.`;
    findings.push({ rule: 'not_read', weight: 'doubt', file, message, mend: 'Look at what that import can do.' });
  }
  return findings;
}

export const dangerous: Gate = {
  name: 'dangerous',
  rejectCode: 'dangerous',
  runsCode: false,
  async run(input) {
    const [capabilities, scanned] = await Promise.all([capabilityFindings(input), scannerFindings(input)]);
    const sources = await input.inspection.sources();
    const examined = sources.filter(({ after }) => after?.status === 'parsed').length;
    const own = examined > 0 ? `no new capability in ${plural(examined, 'file')}` : 'no source file to examine';
    const { scanners } = input.base.config.secops;
    const { findings, work } = protectedPaths(input);
    return {
      work,
      ...(examined + scanners.length === 0 && { status: 'skipped' }),
      summary: scanners.length > 0 ? `${own}; no new fault from ${scanners.join(', ')}` : own,
      findings: [...capabilities, ...scanned.findings, ...findings],
      evidence: {
        findings_before: capabilityCount(sources, 'before') + scanned.before,
        findings_after: capabilityCount(sources, 'after') + scanned.after,
      },
    };
  },
};
