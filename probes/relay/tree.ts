import {
  chmodSync,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

/** Gives `target` what an overlay of `layers` would show, the topmost first, less the paths in `removed`. */
export function copyLayers(layers: string[], target: string, removed: string[]): void {
  if (layers.length > 0)
    merge(
      layers.map((layer) => Buffer.from(layer)),
      Buffer.from(target),
    );
  for (const path of removed) rmSync(join(target, path), { recursive: true, force: true });
  for (const path of removed) removeIfEmpty(target, dirname(path));
}

/** Names are bytes, since a repository's need not be UTF-8. */
const inside = (folder: Buffer, name: string) => Buffer.concat([folder, Buffer.from(`/${name}`, 'latin1')]);

function merge(folders: Buffer[], target: Buffer): void {
  const sourcesOf = new Map<string, Buffer[]>();
  for (const folder of folders)
    for (const name of readdirSync(folder, 'latin1'))
      sourcesOf.set(name, [...(sourcesOf.get(name) ?? []), inside(folder, name)]);
  for (const [name, sources] of sourcesOf) copy(sources, inside(target, name));
}

function copy([top, ...lower]: Buffer[], target: Buffer): void {
  if (!top) return;
  const entry = lstatSync(top);
  if (entry.isDirectory()) {
    // Anything but a folder hides what lies below it.
    const end = lower.findIndex((source) => !lstatSync(source).isDirectory());
    mkdirSync(target);
    merge([top, ...(end < 0 ? lower : lower.slice(0, end))], target);
  } else if (entry.isSymbolicLink()) {
    symlinkSync(readlinkSync(top, 'buffer'), target);
  } else if (entry.isFile()) {
    copyFileSync(top, target);
    chmodSync(target, entry.mode & 0o777);
    utimesSync(target, entry.atime, entry.mtime);
  }
}

function removeIfEmpty(root: string, folder: string): void {
  try {
    for (let each = folder; each !== '.'; each = dirname(each)) rmdirSync(join(root, each));
  } catch {
    // It holds other files.
  }
}
