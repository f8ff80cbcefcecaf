import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { DATABASE_VERSION } from '../../store/migrations.ts';
import type { Piece } from '../../store/snapshot.ts';
import { asSluiceError, SluiceError } from '../../support/errors.ts';

// A backup is gzip of one JSON document a line: the header, the database's pieces, a git pack in parts, and the end.

/** Every file begins with this, so that no other is read to its first line break. */
const OPENING = '{"sluice_backup":';

/** Each chunk is a trip to zlib's thread, which line by line would take most of the time. */
const CHUNK = 1 << 18;

const commitSchema = z.string().regex(/^[0-9a-f]{40,64}$/);

const headerSchema = z.object({
  /** The version of its database. */
  sluice_backup: z.int().positive(),
  created_at: z.iso.datetime(),
  base: commitSchema,
  /** Commits that a clone of the same repository has. What the pack leaves out is reached from them. */
  needs: z.array(commitSchema),
  /** The pack leaves nothing out, so an empty repository will do too. */
  is_whole: z.boolean(),
  refs: z.record(z.string().startsWith('refs/'), commitSchema),
});

const bytesSchema = z.object({ base64: z.string() }).transform(({ base64 }) => Buffer.from(base64, 'base64'));

const entrySchema = z.union([
  z.object({ table: z.string(), row: z.record(z.string(), z.union([z.string(), z.number(), z.null(), bytesSchema])) }),
  z.object({ job: z.object({ queue: z.string(), subject: z.string() }) }),
  z.object({ pack: bytesSchema }),
  z.object({ end: z.literal(true) }),
]);

export type Header = z.output<typeof headerSchema>;
export type Entry = Piece | { pack: Buffer };

const encoded = (value: unknown) => (Buffer.isBuffer(value) ? { base64: value.toString('base64') } : value);

export async function* linesFor(header: Header, entries: AsyncIterable<Entry>): AsyncGenerator<string> {
  const lineOf = (document: object) => `${JSON.stringify(document)}\n`;
  const flat = (row: object) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, encoded(value)]));
  let lines = lineOf(headerSchema.parse(header));
  for await (const entry of entries) {
    lines += lineOf('row' in entry ? { ...entry, row: flat(entry.row) } : flat(entry));
    if (lines.length < CHUNK) continue;
    yield lines;
    lines = '';
  }
  yield lines + lineOf({ end: true });
}

async function* documentsIn(file: string): AsyncGenerator<unknown> {
  const text = pipeline(createReadStream(file), createGunzip({ chunkSize: CHUNK }), () => {}).setEncoding('utf8');
  let rest: string | undefined;
  for await (const chunk of text as AsyncIterable<string>) {
    if (rest === undefined && !chunk.startsWith(OPENING)) throw notABackup(file);
    const lines = chunk.split('\n');
    lines[0] = (rest ?? '') + lines[0];
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

const notABackup = (file: string) =>
  new SluiceError(`${file} is not a backup of Sluice.`, { mend: 'Name a file that `sluice backup` wrote.' });

function explained(error: unknown, file: string): SluiceError {
  if (error instanceof SluiceError) return error;
  const { code, syscall } = error as NodeJS.ErrnoException;
  const { message } = asSluiceError(error);
  if (syscall) return new SluiceError(`${file} cannot be read: ${message}.`, { mend: 'Check its name.' });
  if (message === 'incorrect header check') return notABackup(file);
  const fault = code === 'Z_BUF_ERROR' ? 'cut short' : 'damaged';
  return new SluiceError(`The backup ${file} is ${fault}.`, { mend: 'Copy it again, or use an earlier one.' });
}

function headerOf(document: unknown, file: string): Header {
  const { sluice_backup: version } = headerSchema.pick({ sluice_backup: true }).parse(document);
  if (version <= DATABASE_VERSION) return headerSchema.parse(document);
  throw new SluiceError(`${file} has version ${version}, and this Sluice knows versions up to ${DATABASE_VERSION}.`, {
    mend: 'Use the newer Sluice that wrote it.',
  });
}

/** Only when this ends without an error is the file known to be whole, since gzip's checksum comes last. */
export async function* readBackup(file: string): AsyncGenerator<Entry | { header: Header }> {
  let state: 'new' | 'begun' | 'ended' = 'new';
  try {
    for await (const document of documentsIn(file)) {
      if (state === 'ended') throw new Error('It goes on after its end.');
      const entry: z.output<typeof entrySchema> | { header: Header } =
        state === 'new' ? { header: headerOf(document, file) } : entrySchema.parse(document);
      state = 'end' in entry ? 'ended' : 'begun';
      if (!('end' in entry)) yield entry;
    }
    if (state !== 'ended') throw state === 'new' ? notABackup(file) : new Error('It has no end.');
  } catch (error) {
    throw explained(error, file);
  }
}

export const noCounts = () => ({ rows: 0, jobs: 0 });

export function countOf(entry: object, counts: ReturnType<typeof noCounts>): void {
  if ('row' in entry) counts.rows++;
  if ('job' in entry) counts.jobs++;
}
