import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { SluiceError } from '../support/errors.ts';
import { PACKAGE_ROOT } from '../support/package.ts';
import { shellWord } from '../support/text.ts';
import type { Image } from './container/image.ts';
import { type Bind, PROBES_PATH } from './sandbox.ts';

/** The packages with native code that probes load. A bundle cannot hold them. */
const NATIVE = ['oxc-parser', 'oxc-resolver', 'oxc-transform', '@ast-grep/napi'];

/** npm installs only this machine's binaries. Those for an image of another kind go here. */
const FOR_IMAGE = join(PACKAGE_ROOT, 'node_modules/.for-image');

interface Installed {
  folder: string;
  version: string;
  optionalDependencies?: Record<string, string>;
}

function findInstalled(name: string, from: string): Installed | undefined {
  const folders = createRequire(join(from, 'package.json')).resolve.paths(name) ?? [];
  const folder = [...folders, join(FOR_IMAGE, 'node_modules')].map((each) => join(each, name)).find(existsSync);
  return folder ? { ...JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')), folder } : undefined;
}

/** An installed package, and those of its optional packages that hold a binary. */
export function packageMounts(name: string, from = PACKAGE_ROOT): Bind[] {
  const found = findInstalled(name, from);
  if (!found) return [];
  const binaries = Object.keys(found.optionalDependencies ?? {}).flatMap((each) => packageMounts(each, found.folder));
  return [{ source: found.folder, target: `${PROBES_PATH}/node_modules/${name}` }, ...binaries];
}

/** Without its binary a probe would fail on every file, as if the file were at fault. */
export function requireBinariesFor({ name, arch, libc }: Image): void {
  const binaries = NATIVE.flatMap((each) => findInstalled(each, PACKAGE_ROOT) ?? []).flatMap((owner) =>
    Object.entries(owner.optionalDependencies ?? {})
      .filter(([binary]) => binary.endsWith(`-linux-${arch}-${libc}`))
      .map(([binary, version]) => ({ binary, version, found: findInstalled(binary, owner.folder) })),
  );
  if (binaries.length < NATIVE.length) {
    throw new SluiceError(`Sluice's parsers are not built for ${arch}.`, { mend: 'Use an image for x64 or arm64.' });
  }
  if (binaries.every(({ version, found }) => found?.version === version)) return;
  const wanted = binaries.map(({ binary, version }) => `${binary}@${version}`).join(' ');
  throw new SluiceError(
    `Sluice's parsers are installed for this machine, and the image ${name} is Linux on ${arch} (${libc}).`,
    {
      mend: `Run: npm install --force --ignore-scripts --prefix ${shellWord(FOR_IMAGE)} ${wanted}`,
    },
  );
}
