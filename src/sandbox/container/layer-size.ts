import { lstat, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { oncePerKey } from '../../support/once.ts';

const PAGE_BYTES = 4096;

const sizes = oncePerKey<number>(32);

/** What a copy of a layer takes in memory. A layer does not change while it is one. */
export async function sizeOfLayer(layer: string): Promise<number> {
  const { ino, birthtimeMs } = await stat(layer);
  return sizes(`${layer} ${ino} ${birthtimeMs}`, () => sizeOf(layer));
}

async function sizeOf(folder: string): Promise<number> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => lstat(join(folder, name)));
  let bytes = 0;
  for (const { size } of await Promise.all(files)) bytes += Math.ceil(size / PAGE_BYTES) * PAGE_BYTES;
  for (const entry of entries) if (entry.isDirectory()) bytes += await sizeOf(join(folder, entry.name));
  return bytes;
}
