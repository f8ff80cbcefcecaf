import { posix } from 'node:path';
import { z } from 'zod';

/** A key with nothing after it counts as absent. */
export const orAbsent = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value ?? undefined, schema);

/** One value may stand without brackets. */
export const listOf = <Item extends z.ZodType>(item: Item, fallback: z.output<Item>[] = [], minLength = 0) =>
  z.preprocess(
    (value) => (value === null || value === undefined ? undefined : Array.isArray(value) ? value : [value]),
    z.array(item).min(minLength).default(fallback),
  );

export const text = z.string().trim().min(1);
export const optionalText = orAbsent(text.optional());
export const optionalStep = orAbsent(z.union([text, z.literal(false)]).optional());

// A backslash separates folders, unless it escapes a bracket in a path that is written with slashes.
const withSlashes = (path: string) => path.replace(path.includes('/') ? /\\(?![[\](){}])/g : /\\/g, '/');

export const pattern = text
  .refine((path) => path.length <= 1024, 'A pattern has at most 1,024 characters.')
  .refine((path) => !path.startsWith('!'), 'A pattern cannot be negated: list what you mean.')
  .overwrite((path) => posix.normalize(withSlashes(path)).replace(/^\/|\/$/g, '') || '.')
  .refine((path) => !/^(\.\.|~|[a-z]:)(\/|$)/i.test(path), 'Give the path from the root of the repository.');

export const variableName = z
  .string()
  .refine((name) => /^[A-Za-z_]\w*$/.test(name), 'Give the name of a variable alone.');
