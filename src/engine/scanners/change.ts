import type { ScannerName } from '../../config/repo-config.ts';
import type { Change } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import { oneLine } from '../../support/text.ts';
import type { Base } from '../base.ts';
import type { Finding } from '../gates/gate.ts';
import { openScanner } from './listed.ts';
import type { Hit, SourceFile } from './scanner.ts';
import { piecesOf, type SecretMatch } from './secrets.ts';

/** What one listed scanner finds in the files that a change touches. */
export interface ChangeScan {
  before: Hit[];
  after: Hit[];
}

export async function scanChange(name: ScannerName, { files }: Change, base: Base): Promise<ChangeScan> {
  const side = (which: keyof ChangeScan): SourceFile[] =>
    files.flatMap(({ path, [which]: version }) =>
      version && isRegular(version) ? { path, content: version.content } : [],
    );
  const scanner = await openScanner(name, base);
  const [before, after] = await Promise.all([scanner.scanBase(side('before')), scanner.scan(side('after'))]);
  return { before, after };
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

export const asSecrets = ({ literals = [], line }: Hit): SecretMatch[] =>
  literals.map((value) => ({
    kind: value.includes('\n') ? 'private key' : 'secret',
    certain: true,
    value,
    line,
    column: 1,
  }));

/** Whether the built-in scan is sure of the same secret in that file, so that one waiver is enough. */
export function repeats({ literals = [] }: Hit, builtIn: readonly SecretMatch[]): boolean {
  return builtIn.some(
    (match) =>
      match.certain &&
      literals.some(
        (literal) => match.value.includes(literal) || piecesOf(match).every((piece) => literal.includes(piece)),
      ),
  );
}
