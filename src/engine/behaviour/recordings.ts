import { z } from 'zod';
import { MODE } from '../../repo/tree.ts';
import { keyOf } from '../../support/digest.ts';
import type { Suite } from '../base/suite.ts';
import { type Pair, type Subject, withSides } from './pair.ts';
import { rewrittenSchema } from './protocol.ts';
import { isFailure } from './side.ts';
import { type Value, valueSchema } from './value.ts';

/** For each function of the outline, the arguments that it gets while the tests run. */
export type Recordings = ReadonlyMap<number, Value[][]>;

const CALLS_PER_FUNCTION = 300;
const argumentsSchema = z.array(valueSchema);

/** Runs the tests with one version of the file rewritten to take notes, and gives the notes. */
async function notesOfTests(
  subject: Subject,
  suite: Suite,
  version: keyof Pair<unknown>,
): Promise<string[] | undefined> {
  const rewritten = await withSides(subject, async (open) => {
    const side = open()[version];
    const outline = await side.outline();
    return isFailure(outline) ? outline : side.ask({ op: 'rewrite' }, rewrittenSchema);
  });
  if (isFailure(rewritten)) return undefined;
  const { path, language } = subject;
  const others = version === 'after' ? subject.files.filter((file) => file.path !== path) : [];
  const file = { path, after: { mode: MODE.executable, content: Buffer.from(rewritten.text) } };
  const run = await suite.run([...others, file], { mounts: language.calls.recorder() });
  return run.status === 'finished' ? run.notes : undefined;
}

/** The calls that the base's tests make into the incumbent. They are recorded once for each base. */
export async function recordedCalls(subject: Subject, suite: Suite): Promise<Recordings> {
  const { cache } = subject.workspace.machine;
  const key = keyOf('calls', suite.key, subject.path);
  const known = await cache.readFact<[number, Value[][]][]>(key);
  if (known) return new Map(known);

  const notes = await notesOfTests(subject, suite, 'before');
  const calls = new Map<number, Value[][]>();
  // Sorted, since processes write in any order and a seed must repeat the search.
  for (const note of (notes ?? []).toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))) {
    const [, id, json] = /^call (\d+) (.+)/s.exec(note) ?? [];
    const ofFunction = calls.get(Number(id)) ?? [];
    const args = json && ofFunction.length < CALLS_PER_FUNCTION && parseArguments(json);
    if (args) calls.set(Number(id), [...ofFunction, args]);
  }
  if (notes) await cache.writeFact(key, [...calls]);
  return calls;
}

function parseArguments(json: string): Value[] | undefined {
  try {
    return argumentsSchema.parse(JSON.parse(json));
  } catch {
    // A process that was ended as it wrote leaves half a line.
    return undefined;
  }
}

/** The branches of the new version that the change's own tests run. */
export async function branchesRunByTests(subject: Subject, suite: Suite): Promise<Set<number>> {
  const notes = (await notesOfTests(subject, suite, 'after')) ?? [];
  return new Set(notes.flatMap((note) => (note.startsWith('hit ') ? Number(note.slice(4)) : [])));
}
