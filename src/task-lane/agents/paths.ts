import { posix } from 'node:path';
import type { ToolAnswer } from '../../models/tools.ts';
import { isTreePath } from '../../repo/tree.ts';
import { SluiceError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';

const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 1024;
/** Other file systems read these as `.git`, or as two names. */
const ODD = /(^|\/)(\.git[ .:]+|git~1)(\/|$)|[\\\p{Cc}\p{Cf}\p{Cs}]/iu;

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

/** The path as git spells it. */
export function treePath(given: string): string {
  const path = posix.normalize(given).replace(/\/$/, '');
  const fits =
    Buffer.byteLength(path) <= MAX_PATH_BYTES &&
    path.split('/').every((name) => Buffer.byteLength(name) <= MAX_NAME_BYTES);
  if (fits && isTreePath(path) && !ODD.test(path)) return path;
  throw mistake(
    `"${oneLine(given, 200)}" is not a path inside the repository. Give one from its root, such as src/index.js, and none in .git.`,
  );
}
