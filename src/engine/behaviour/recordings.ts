import { z } from 'zod';
import type { ChangedFile } from '../../repo/change.ts';
import { MODE } from '../../repo/tree.ts';
import { keyOf } from '../../support/digest.ts';
import { type Outline, rewrittenSchema } from '../calls/protocol.ts';
import { type Value, valueSchema } from '../calls/value.ts';
import type { Suite } from '../tests/suite.ts';
import { type Pair, type Subject, withSides } from './pair.ts';
import { isFailure } from './side.ts';

/** For each function of the outline, the arguments that it gets while the tests run. */
export type Recordings = ReadonlyMap<number, Value[][]>;

const CALLS_PER_FUNCTION = 300;
const argumentsSchema = z.array(valueSchema);

/** Several files are traced in one run, each with branch numbers of its own. */
const IDS_PER_FILE = 1_000_000;

/** Runs the tests with one version of the files rewritten to take notes, and gives the notes. */
async function notesOfTests(
  subjects: readonly Subject[],
  suite: Suite,
  version: keyof Pair<unknown>,
): Promise<string[] | undefined> {
  const rewritten: ChangedFile[] = [];
  for (const [index, subject] of subjects.entries()) {
    const answer = await withSides(subject, async (open) => {
      const side = open()[version];
      const outline = await side.outline();
      return isFailure(outline) ? outline : side.ask({ op: 'rewrite', firstId: index * IDS_PER_FILE }, rewrittenSchema);
    });
    if (isFailure(answer)) continue;
    rewritten.push({ path: subject.path, after: { mode: MODE.executable, content: Buffer.from(answer.text) } });
  }
  if (rewritten.length === 0) return undefined;
  const changed = version === 'after' ? (subjects[0]?.files ?? []) : [];
  const others = changed.filter((file) => !rewritten.some(({ path }) => path === file.path));
  const mounts = [...new Set(subjects.map(({ language }) => language))].flatMap(({ calls }) => calls.recorder());
  const run = await suite.run([...others, ...rewritten], { mounts });
  return run.status === 'finished' ? run.notes : undefined;
}

/** The calls that the base's tests make into the incumbent. They are recorded once for each base. */
export async function recordedCalls(subject: Subject, suite: Suite): Promise<Recordings> {
  const { cache } = subject.workspace.machine;
  const key = keyOf('calls', suite.key, subject.path);
  const known = await cache.readFact<[number, Value[][]][]>(key);
  if (known) return new Map(known);

  const notes = await notesOfTests([subject], suite, 'before');
  const calls = callsIn(notes ?? []);
  if (notes) await cache.writeFact(key, [...calls]);
  return calls;
}

function callsIn(notes: readonly string[]): Recordings {
  const calls = new Map<number, Value[][]>();
  // Sorted, since processes write in any order and a seed must repeat the search.
  const keyed = notes.map((note) => ({ note, key: keyOf(note) }));
  for (const { note } of keyed.sort((a, b) => (a.key < b.key ? -1 : 1))) {
    const [, id, json] = /^call (\d+) (.+)/s.exec(note) ?? [];
    const ofFunction = calls.get(Number(id)) ?? [];
    const args = json && ofFunction.length < CALLS_PER_FUNCTION && parseArguments(json);
    if (args) calls.set(Number(id), [...ofFunction, args]);
  }
  return calls;
}

/** The same calls for another version of the file, whose functions are found by their names. */
export function renumbered(recordings: Recordings, from: Outline, to: Outline): Recordings {
  const namesakes = ({ branches }: Outline, name: string | undefined) =>
    [...branches.keys()].filter((id) => branches[id]?.function && branches[id].function.name === name);
  return new Map(
    [...recordings].flatMap(([id, calls]) => {
      const name = from.branches[id]?.function?.name;
      const now = namesakes(to, name)[namesakes(from, name).indexOf(id)];
      return now === undefined ? [] : [[now, calls]];
    }),
  );
}

function parseArguments(json: string): Value[] | undefined {
  try {
    return argumentsSchema.parse(JSON.parse(json));
  } catch {
    // A process that was ended as it wrote leaves half a line.
    return undefined;
  }
}

/** What the change's own tests do with the new version of a file. */
export interface Trace {
  branches: ReadonlySet<number>;
  calls: Recordings;
}

export async function tracesOfTests(subjects: readonly Subject[], suite: Suite): Promise<Trace[]> {
  const notes = subjects.length > 0 ? ((await notesOfTests(subjects, suite, 'after')) ?? []) : [];
  const hits = notes.flatMap((note) => (note.startsWith('hit ') ? Number(note.slice(4)) : []));
  const calls = [...callsIn(notes)];
  return subjects.map((_, index) => {
    const isOwn = (id: number) => Math.floor(id / IDS_PER_FILE) === index;
    return {
      branches: new Set(hits.filter(isOwn).map((id) => id % IDS_PER_FILE)),
      calls: new Map(calls.filter(([id]) => isOwn(id)).map(([id, args]) => [id % IDS_PER_FILE, args])),
    };
  });
}
