import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { SluiceError } from '../../support/errors.ts';

export function requireVersion(name: string, version: string, least: string): string {
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0) return version;
  throw new SluiceError(`${name} is ${version}.`, { mend: `Install ${name} ${least} or later.` });
}

export async function programVersion(name: string, program: string, least: string): Promise<string> {
  const { stdout } = await promisify(execFile)(program, ['--version'], { timeout: 10_000 }).catch((error: Error) => {
    throw new SluiceError(`${name} does not start: ${error.message}.`, { mend: `Install ${name} ${least} or later.` });
  });
  return requireVersion(name, /\d+(\.\d+)+/.exec(stdout)?.[0] ?? '0', least);
}
