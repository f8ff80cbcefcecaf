import type { Settings } from '../config/settings.ts';
import { createEngine, type Engine } from '../engine/engine.ts';
import { dataDirOf, type Repository } from '../repo/repository.ts';
import { openStore, type Store } from '../store/store.ts';
import { type Clock, systemClock } from '../support/clock.ts';

export interface App {
  repo: Repository;
  settings: Settings;
  store: Store;
  engine: Engine;
  clock: Clock;
  close(): Promise<void>;
}

/** Opens the database and nothing more: no sandbox is tried until the engine needs one. */
export async function openApp(options: {
  repo: Repository;
  settings: Settings;
  clock?: Clock;
  isRestoring?: boolean;
}): Promise<App> {
  const { repo, settings, isRestoring, clock = systemClock } = options;
  const store = await openStore({
    dataDir: dataDirOf(repo, settings),
    databaseUrl: settings.DATABASE_URL,
    isRestoring,
    clock,
  });
  return { repo, settings, store, engine: createEngine({ repo, settings }), clock, close: store.close };
}
