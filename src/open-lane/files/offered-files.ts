import { languageOf } from '../../engine/languages/index.ts';
import type { Lane } from '../lane.ts';
import { atMost } from '../waiting.ts';

/** How long a request waits for files to be qualified, as they are after a start or a move of the base. */
export const QUALIFYING_WAIT_MS = 45_000;

/** Seconds after which to ask again while some are still being qualified. */
export const QUALIFYING_RETRY = 5;

export const languageNameOf = (path: string): string => languageOf(path)?.nameOf(path) ?? 'text';

export async function offeredFiles({ catalogue, stopping }: Lane) {
  const edition = await catalogue.present();
  if (!edition) return { files: [], retryAfter: undefined };
  await atMost(edition.warm(), QUALIFYING_WAIT_MS, stopping);
  const files = edition.files
    .filter((file) => edition.standingOf(file)?.status === 'qualified')
    .map(({ fileId, path, tasks }) => ({ file_id: fileId, path, language: languageNameOf(path), task_types: tasks }));
  return { files, retryAfter: edition.files.every(edition.standingOf) ? undefined : QUALIFYING_RETRY };
}
