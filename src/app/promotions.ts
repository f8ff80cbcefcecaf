import { setTimeout as sleep } from 'node:timers/promises';
import { isOn } from '../admin/switches.ts';
import { credentialsOf } from '../open-lane/decisions/credentials.ts';
import { followPromotion } from '../open-lane/decisions/follow-promotion.ts';
import { finishInterrupted } from '../release/approve.ts';
import { advanceByItself } from '../release/automation.ts';
import { watchBeta } from '../release/beta/watch.ts';
import { fetchBase } from '../release/homes/index.ts';
import type { Release } from '../release/release.ts';
import { finishMoves } from '../release/turns.ts';
import { findBase } from '../repo/base-branch.ts';
import { repeat } from '../support/repeat.ts';
import type { App } from './app.ts';

const WATCH_MS = 500;
const AUTOMATE_MS = 2000;
const FOLLOW_MS = 10_000;

export function releaseOf(app: App): Release {
  const { repo, store, settings, engine } = app;
  return {
    ...{ repo, store, settings, engine },
    isOn: (name) => isOn(app, name),
    onStatus: followPromotion,
    credentialsOf: (id) => credentialsOf(store, id),
  };
}

/** For the server's start. It may verify, so the server does not wait for it. */
export const finishPromotions = (app: App): Promise<void> => finishInterrupted(releaseOf(app));

/** Watches beta, takes the steps that need no person, and follows a forge's base. */
export function tendReleases(app: App, stopping: AbortSignal, onError: (error: unknown) => void) {
  const release = releaseOf(app);
  const report = (error: unknown) => stopping.aborted || onError(error);
  // The catalogue says what is wrong with a base that cannot be read.
  const readBase = () => findBase(app.repo).catch(() => undefined);
  const follow = async () => {
    await finishMoves(release);
    const base = await readBase();
    if (base) await fetchBase(app.repo, base);
  };
  const watcher = repeat(() => watchBeta(release, stopping), WATCH_MS, report);
  const others = [
    repeat(follow, FOLLOW_MS, report),
    repeat(() => advanceByItself(release, readBase), AUTOMATE_MS, report),
  ];
  return {
    // An approval may wait an hour for a forge's checks, and the next start finishes it.
    stop: () =>
      Promise.race([
        Promise.all([...others, watcher].map((each) => each.stop())),
        sleep(5000, undefined, { ref: false }),
      ]),
  };
}
