import { spawnSync } from 'node:child_process';
import { SluiceError } from '../support/errors.ts';
import { askImage, imageOfRuns } from './container/image.ts';

/**
 * What a program that runs will have says about itself: this machine's, or the image's. Undefined where it is missing
 * or fails. It is asked away from the repository, whose version files a change could write.
 */
export function askRuntime(program: string, args: string[]): string | undefined {
  const image = imageOfRuns();
  if (image) return askImage(image, [program, ...args]);
  const { status, stdout } = spawnSync(program, args, { cwd: '/', encoding: 'utf8', timeout: 60_000 });
  return status === 0 ? stdout : undefined;
}

/** `lacks` completes "This machine …". */
export function missingRuntime(lacks: string, debianPackages: string): SluiceError {
  const image = imageOfRuns();
  return new SluiceError(`${image ? `The image ${image.name}` : 'This machine'} ${lacks}.`, {
    mend: `Install it${image ? ' there' : ''}. On Debian and Ubuntu: apt-get install ${debianPackages}`,
  });
}
