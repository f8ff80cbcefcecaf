import { z } from 'zod';
import { storable } from '../store/text.ts';

export const agentIdSchema = z.string().regex(/^[a-z0-9-]{3,40}$/, 'must be 3 to 40 of a-z, 0-9 and -');

/** A short name on one line, such as a model's. */
export const labelSchema = z
  .string()
  .min(1)
  .max(200)
  .refine((text) => !/[\p{Cc}\p{Surrogate}\p{Bidi_Control}]/u.test(text), 'must hold no control characters');

/** An id that is looked up as it is; one that no column could hold just finds nothing. */
export const lookupSchema = z.string().max(200).overwrite(storable);

/** Encoding a lone surrogate would alter the file in silence. */
export const fileTextSchema = z
  .string()
  .refine((text) => !/\p{Surrogate}/u.test(text), 'must hold no lone surrogate, which UTF-8 cannot carry');

/** A query parameter with nothing after its `=` counts as absent. */
export const unlessEmpty = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value || undefined, schema);

/** A query parameter that counts from 1. */
export function wholeNumberSchema({ max, fallback }: { max: number; fallback: number }) {
  const rule = `must be a whole number from 1 to ${max}`;
  return unlessEmpty(z.coerce.number(rule).int(rule).min(1, rule).max(max, rule).default(fallback));
}

export const oneOf = <const Values extends readonly string[]>(values: Values) =>
  z.enum(values, `must be one of ${values.join(', ')}`);
