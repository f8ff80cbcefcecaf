import { sendDueDigest } from '../open-lane/board/digest.ts';
import type { Store } from '../store/store.ts';
import { repeat } from '../support/repeat.ts';

const LOOK_MS = 600_000;

export const sendDigests = (store: Store, onError: (error: unknown) => void) =>
  repeat(() => sendDueDigest(store), LOOK_MS, onError);
