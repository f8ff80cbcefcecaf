import type { Base } from '../../engine/base.ts';
import { openScanner } from '../../engine/scanners/listed.ts';
import { type Examination, ok } from './examination.ts';

/** Each listed scanner makes a real scan in the sandbox, with the base's rules. */
export async function examineScanners({ record }: Examination, base: Base): Promise<void> {
  for (const name of base.config.secops.scanners) {
    await record('scanners', async () => {
      const scanner = await openScanner(name, base);
      await scanner.scan([]);
      return [ok(`${name} scans in the sandbox: ${scanner.path}`)];
    });
  }
}
