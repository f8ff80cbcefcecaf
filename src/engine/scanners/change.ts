import type { ScannerName } from '../../config/repo-config.ts';
import type { Change } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import type { Base } from '../base.ts';
import { piecesOf, type SecretMatch } from '../secrets.ts';
import { openScanner } from './listed.ts';
import type { Hit, SourceFile } from './scanner.ts';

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
