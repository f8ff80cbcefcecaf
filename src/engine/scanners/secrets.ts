import type { Sandbox } from '../../sandbox/sandbox.ts';
import { SluiceError } from '../../support/errors.ts';

export interface SecretMatch {
  /** What it looks like, such as "GitHub token". */
  kind: string;
  /** False for a random-looking run with no other sign. */
  certain: boolean;
  /** The secret itself. It never leaves the process. */
  value: string;
  line: number;
  column: number;
}

/** Scans in the sandbox, and answers in the order asked. */
export async function scanForSecrets(
  _files: { path: string; text: string }[],
  _sandbox: Sandbox,
): Promise<SecretMatch[][]> {
  throw new SluiceError('The secret scanner is missing.');
}

export function maskSecrets(text: string, secrets: readonly SecretMatch[]): string {
  return secrets.reduce((masked, { value }) => masked.replaceAll(value, '[secret]'), text);
}
