import crypto from 'node:crypto';

/** Replaces every source of randomness by one sequence, and gives the function that restarts it from a seed. */
export function installRandomness(): (seed: number) => void {
  let state = 1;
  function fraction(): number {
    state = (Math.imul(state, 747_796_405) + 2_891_336_453) | 0;
    const mixed = Math.imul((state >>> ((state >>> 28) + 4)) ^ state, 277_803_737);
    return (((mixed >>> 22) ^ mixed) >>> 0) / 2 ** 32;
  }

  function fill<T extends ArrayBufferView>(view: T): T {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = fraction() * 256;
    return view;
  }
  const randomUUID = () =>
    'xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx'.replaceAll('x', () => Math.floor(fraction() * 16).toString(16));
  const randomInt = (low: number, high?: number) =>
    high === undefined ? Math.floor(fraction() * low) : low + Math.floor(fraction() * (high - low));
  function randomBytes(size: number, callback?: (error: null, bytes: Buffer) => void): Buffer {
    const bytes = fill(Buffer.alloc(size));
    if (callback) queueMicrotask(() => callback(null, bytes));
    return bytes;
  }

  Math.random = fraction;
  Object.assign(crypto, { randomUUID, randomInt, randomBytes, randomFillSync: fill });
  Object.assign(crypto.webcrypto, { randomUUID, getRandomValues: fill });
  return (seed) => {
    state = seed;
  };
}
