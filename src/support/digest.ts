import { hash } from 'node:crypto';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}

/** A short name for a list of JSON values, to key a cache. */
export function keyOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 24);
}
