// Loaded by a file that was rewritten for a test run. Notes the branches that run and the arguments of calls.
import { appendFileSync, statSync } from 'node:fs';
import { encode } from './run/encode.ts';

const notesPath = process.env.SLUICE_NOTES ?? '';
const LIMITS = { perFunction: 300, looksPerFunction: 5000, callBytes: 4000, fileBytes: 4_000_000 };

const functions = new Map<number, { looks: number; calls: Set<string> }>();
let isEncoding = false;

export function note(id: number, args?: ArrayLike<unknown>): void {
  const seen = functions.get(id) ?? { looks: 0, calls: new Set<string>() };
  if (!functions.has(id)) appendFileSync(notesPath, `hit ${id}\n`);
  functions.set(id, seen);
  // A getter among the arguments may call the file again.
  if (!args || isEncoding || seen.calls.size >= LIMITS.perFunction || seen.looks++ > LIMITS.looksPerFunction) return;

  isEncoding = true;
  try {
    const call = JSON.stringify(Array.from(args, (arg) => encode(arg, { maxParts: 400, isArgument: true })));
    if (call.length > LIMITS.callBytes || seen.calls.has(call) || statSync(notesPath).size > LIMITS.fileBytes) return;
    seen.calls.add(call);
    appendFileSync(notesPath, `call ${id} ${call}\n`);
  } finally {
    isEncoding = false;
  }
}
