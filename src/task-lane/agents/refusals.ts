import type { ToolAnswer } from '../../models/tools.ts';
import { SluiceError } from '../../support/errors.ts';

/** A call that cannot be obeyed. The model is told, and goes on. */
export const mistake = (message: string) => new SluiceError(message, { origin: 'model' });

export const isRefusal = (error: unknown): error is SluiceError =>
  error instanceof SluiceError && error.origin !== 'infra';

/** Makes a tool's `run` from a function that gives its output or throws a refusal. */
export const answering =
  <Given>(work: (given: Given) => Promise<string> | string) =>
  async (given: Given): Promise<ToolAnswer<never>> => {
    try {
      return { status: 'ok', output: await work(given) };
    } catch (error) {
      if (isRefusal(error)) return { status: 'error', output: error.message };
      throw error;
    }
  };
