import type { ScannerName } from '../../../config/repo-config.ts';
import { oneLine } from '../../../support/text.ts';
import { asSecrets, repeats } from '../../scanners/listed.ts';
import type { Hit } from '../../scanners/scanner.ts';
import { newAmong } from '../../scanners/scanner.ts';
import { maskSecrets } from '../../secrets.ts';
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

export const REMOVE_SECRET = 'Take it out, and revoke it if it is real. If it is not, the owner can waive it.';

/** A finding's rule is the scanner's name, which is how it is known to be no strike. */
export function findingOfHit(name: ScannerName, hit: Hit, mask: (text: string) => string): Finding {
  const { rule, message, file, line, weight, identity, literals } = hit;
  return {
    rule: name,
    // Masked before it is cut, or half of a secret could stay.
    message: `${name} (${oneLine(rule, 120)}): ${oneLine(mask(message), 400)}`,
    mend: literals ? REMOVE_SECRET : 'Mend it. If it is no fault, the owner can waive it.',
    file,
    line,
    weight,
    identity: `${rule} ${identity}`,
  };
}
