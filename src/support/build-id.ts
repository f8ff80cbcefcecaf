import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from './package.ts';

/** Set by the bundler, since an installed Sluice has no sources. */
declare const SLUICE_BUILD: string | undefined;

let ofSources: string | undefined;

/** Differs whenever Sluice's own code does, which its version does not. */
export function buildId(): string {
  if (typeof SLUICE_BUILD === 'string') return SLUICE_BUILD;
  ofSources ??= digestOfSources();
  return ofSources;
}

function digestOfSources(): string {
  const under = (folder: string) =>
    readdirSync(join(PACKAGE_ROOT, folder), { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path));
  const digest = createHash('sha256');
  for (const path of ['package.json', ...under('src'), ...under('probes')].sort()) {
    const file = join(PACKAGE_ROOT, path);
    if (statSync(file).isFile()) digest.update(`\0${path}\0`).update(readFileSync(file));
  }
  return digest.digest('hex').slice(0, 16);
}
