import type { Base } from '../../engine/base/base.ts';
import { openScanner } from '../../engine/scanners/listed.ts';
import { type Examination, ok } from './examination.ts';

/** Each listed scanner makes a real scan in the sandbox, with the base's rules. */
export async function examineScanners({ attempt }: Examination, base: Base): Promise<void> {
  for (const name of base.config.secops.scanners) {
    const tryIt = async () => {
      const scanner = await openScanner(name, base);
      await scanner.scan([]);
      return scanner.path;
    };
    await attempt('scanners', tryIt, (path) => [ok(`${name} scans in the sandbox: ${path}`)]);
  }
}
