import { applyRetention } from '../admin/retention.ts';
import { evict } from '../engine/workspace/cache.ts';
import { cacheDirOf } from '../repo/repository.ts';
import { repeat } from '../support/repeat.ts';
import type { App } from './app.ts';

const RETENTION_MS = 60_000;
const CACHE_MS = 600_000;

export const keepRetention = (app: App, stopping: AbortSignal, onError: (error: unknown) => void) =>
  repeat(() => applyRetention(app, stopping), RETENTION_MS, onError);

/** The cache also does this whenever it gains a folder, which on a quiet base it never does. */
export const keepCacheSmall = ({ repo, settings }: App, onError: (error: unknown) => void) =>
  repeat(() => evict(cacheDirOf(repo, settings)), CACHE_MS, onError);
