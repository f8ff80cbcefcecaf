import { formatOf } from '../../engine/formats/index.ts';
import { languageOf } from '../../engine/languages/index.ts';
import type { Lane } from '../lane.ts';
import { atMost } from '../waiting.ts';
import { unpaused } from './paused.ts';
import { offersOf } from './tip.ts';

/** How long a request waits for files to be qualified, as they are after a start or a move of the base. */
export const QUALIFYING_WAIT_MS = 45_000;

/** Seconds after which to ask again while some are still being qualified. */
export const QUALIFYING_RETRY = 5;

export const languageNameOf = (path: string): string => languageOf(path)?.nameOf(path) ?? formatOf(path) ?? 'text';

export async function offeredFiles({ store, catalogue, stopping }: Lane, waitMs = QUALIFYING_WAIT_MS) {
  const edition = await catalogue.present();
  if (!edition) return { files: [], retryAfter: undefined };
  await atMost(edition.warm(), waitMs, stopping);
  const files = (await unpaused(store, edition.files)).flatMap((file) => {
    const { fileId, path } = file;
    const task_types = file.tasks.filter((taskType) => edition.isOffered({ file, taskType }));
    return task_types.length > 0 ? { file_id: fileId, path, language: languageNameOf(path), task_types } : [];
  });
  const isComplete = edition.files.flatMap(offersOf).every((offer) => edition.isOffered(offer) !== undefined);
  return { files, retryAfter: isComplete ? undefined : QUALIFYING_RETRY };
}
