import { asSecrets, findingOfHit, repeats } from '../../scanners/change.ts';
import { newAmong } from '../../scanners/hits.ts';
import type { Hit } from '../../scanners/scanner.ts';
import { maskSecrets } from '../../scanners/secrets.ts';
import type { Finding, GateInput } from '../gate.ts';

const faultsIn = (hits: Hit[]): number => hits.filter(({ weight }) => weight === 'fault').length;

/** What the listed scanners find that the base lacks, and how much they find on each side. */
export async function scannerFindings({ base, inspection }: Pick<GateInput, 'base' | 'inspection'>) {
  const scans = await Promise.all(
    base.config.secops.scanners.map(async (name) => ({ name, ...(await inspection.scanner(name)) })),
  );
  const builtIn = scans.length > 0 ? await inspection.secrets() : [];
  const secrets = [...builtIn.flatMap(({ after }) => after), ...scans.flatMap(({ after }) => after.flatMap(asSecrets))];
  const findings: Finding[] = scans.flatMap(({ name, before, after }) =>
    newAmong(after, before)
      .filter((hit) => !repeats(hit, builtIn.find(({ file }) => file.path === hit.file)?.after ?? []))
      .map((hit) => findingOfHit(name, hit, (text) => maskSecrets(text, secrets))),
  );
  return {
    findings,
    before: faultsIn(scans.flatMap(({ before }) => before)),
    after: faultsIn(scans.flatMap(({ after }) => after)),
  };
}
