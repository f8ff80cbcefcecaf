import { z } from 'zod';
import type { RunSpec } from '../../sandbox/sandbox.ts';

/** One small fault to plant in a file, as an edit of its text. The result must still compile. */
export const mutantSchema = z.object({
  /** Offsets in UTF-8 bytes into the text that the probe was given; `end` is not included. */
  start: z.int().nonnegative(),
  end: z.int().nonnegative(),
  replacement: z.string(),
  /** Where the edit starts, counted from 1. */
  line: z.int().positive(),
  /** One short line, such as "`a < b` becomes `a <= b`". */
  description: z.string().max(200),
});

export type Mutant = z.output<typeof mutantSchema>;

/** A probe thins a longer list evenly, so that its reply stays within the limit. */
export const MAX_LISTED_MUTANTS = 2000;

/** To `{ op: 'mutants', path, text }`: in the same order every time, and none for a text that does not parse. */
export const mutantsAnswerSchema = z.object({ mutants: z.array(mutantSchema) });

/**
 * To `{ op: 'reformat', path, text }`: the same program, with other spacing between as many tokens as can bear it and
 * without its comments, so that no search of the old text finds what it did. A text that does not parse comes back as it is.
 */
export const reformatAnswerSchema = z.object({ text: z.string() });

/** How a language's files are mutated. With this alone, each mutant costs one run of the test command. */
export interface MutationSupport {
  /** Starts the probe that answers the two questions above. Its texts have no byte-order mark. */
  probe(): Pick<RunSpec, 'command' | 'mounts' | 'env'>;
}
