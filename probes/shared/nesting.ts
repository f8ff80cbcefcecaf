import type { Analysis, SourceText } from '../../src/engine/languages/analysis.ts';

/** A file that overflows the stack of the code that walks it is invalid, and no failure of the probe. */
export const refusingDeepNesting =
  (analyse: (source: SourceText) => Analysis) =>
  (source: SourceText): Analysis => {
    try {
      return analyse(source);
    } catch (error) {
      if (error instanceof RangeError) return { status: 'invalid', message: 'It is nested too deeply to be read' };
      throw error;
    }
  };
