import type { Settings } from '../config/settings.ts';
import { createEngine, type Engine } from '../engine/engine.ts';
import { dataDirOf, type Repository } from '../repo/repository.ts';
import { openStore, type Store } from '../store/store.ts';
import { type Clock, systemClock } from '../support/clock.ts';
import { SluiceError } from '../support/errors.ts';

export interface App {
  repo: Repository;
  settings: Settings;
  store: Store;
  engine: Engine;
  clock: Clock;
  close(): Promise<void>;
}

/** Opens the database and nothing more: no sandbox is tried until the engine needs one. */
export async function openApp(options: { repo: Repository; settings: Settings; clock?: Clock }): Promise<App> {
  const { repo, settings, clock = systemClock } = options;
  if (settings.DATABASE_URL) {
    throw new SluiceError('DATABASE_URL is set, but Sluice keeps its data only in its embedded database.', {
      mend: 'Unset it for Sluice, as in: env -u DATABASE_URL sluice …',
    });
  }
  const store = await openStore({ dataDir: dataDirOf(repo, settings), clock });
  return { repo, settings, store, engine: createEngine({ repo, settings }), clock, close: store.close };
}
