import { posix } from 'node:path';
import { MAX_PATH_BYTES } from '../../repo/change-limits.ts';
import { isTreePath } from '../../repo/tree.ts';
import { oneLine } from '../../support/text.ts';
import { mistake } from './refusals.ts';

const MAX_NAME_BYTES = 255;
/** Other file systems read these as `.git`, or as two names. */
const ODD = /(^|\/)(\.git[ .:]+|git~1)(\/|$)|[\\\p{Cc}\p{Cf}\p{Cs}]/iu;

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
