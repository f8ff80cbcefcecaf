import { z } from 'zod';
import type { RunSpec } from '../../sandbox/sandbox.ts';

/** One small fault to plant in a file, as an edit of its text. The result must still compile. */
const mutantSchema = z.object({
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

/** To `{ op: 'mutants', path, text }`: in the same order every time, 2,000 at most, and none for a text that does not parse. */
export const mutantsAnswerSchema = z.object({ mutants: z.array(mutantSchema) });

/**
 * To `{ op: 'reformat', path, text }`: the same program, with other spacing between as many tokens as can bear it and
 * without its comments, so that no search of the old text finds what it did. A text that does not parse comes back as it is.
 */
export const reformatAnswerSchema = z.object({ text: z.string() });

/** Edits that together keep what a file does, whatever other rewrites are made elsewhere in it. */
const rewriteSchema = z.array(mutantSchema.pick({ start: true, end: true, replacement: true }));

export type Rewrite = z.output<typeof rewriteSchema>;

/** To `{ op: 'rewrites', path, text }`: none for a text that does not parse. */
export const rewritesAnswerSchema = z.object({ rewrites: z.array(rewriteSchema) });

/** How a language's files are mutated. With this alone, each mutant costs one run of the test command. */
export interface MutationSupport {
  /** Starts the probe that answers the two questions above. Its texts have no byte-order mark. */
  probe(): Pick<RunSpec, 'command' | 'mounts' | 'env'>;
  /** Whether the probe also answers `{ op: 'rewrites' }`, which calibration pairs are disguised with. */
  rewrites?: boolean;
  /**
   * Whether it also answers `{ op: 'switches', path, text, key, chosen }` with a traced text that holds the chosen
   * mutants. Each is behind a switch, which the recorder knows as a branch: its place in `chosen`, counted from 1.
   */
  switches?: boolean;
  /** Code to append to a source file, which keeps these tests from reading the text of its functions. */
  hideText?(testPaths: readonly string[]): string;
}
