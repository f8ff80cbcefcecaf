import { setTimeout as sleep } from 'node:timers/promises';
import { carryOut } from '../admin/changes.ts';
import { isOn } from '../admin/switches.ts';
import { credentialsOf } from '../open-lane/decisions/credentials.ts';
import { followPromotion } from '../open-lane/decisions/follow-promotion.ts';
import { finishInterrupted, isAnyVerifying } from '../release/approve.ts';
import { advanceByItself } from '../release/automation.ts';
import { watchBeta } from '../release/beta/watch.ts';
import { finishLine } from '../release/decisions/line.ts';
import { fetchBase } from '../release/homes/index.ts';
import type { Release } from '../release/release.ts';
import { finishMoves } from '../release/turns.ts';
import { findBase } from '../repo/base-branch.ts';
import { repeat } from '../support/repeat.ts';
import type { App } from './app.ts';
import { sandboxRefusal } from './strangers.ts';

const WATCH_MS = 500;
const AUTOMATE_MS = 2000;
const DECISIONS_MS = 2000;
const FOLLOW_MS = 10_000;
const FINISH_MS = 10_000;

export function releaseOf(app: App, stopping?: AbortSignal): Release {
  const { repo, store, settings, engine } = app;
  return {
    ...{ repo, store, settings, engine, carryOut, stopping },
    isOn: (name) => isOn(app, name),
    sandboxRefusal: () => sandboxRefusal(app),
    onStatus: followPromotion,
    credentialsOf: (id) => credentialsOf(store, id),
  };
}

/** For the server's start. It may verify, so the server does not wait for it. */
export const finishPromotions = (app: App, stopping?: AbortSignal): Promise<void> =>
  finishInterrupted(releaseOf(app, stopping));

/** Fetches a base that lives on a remote. The catalogue says what is wrong with one that cannot be read. */
export function followRemote({ repo }: App, onError: (error: unknown) => void) {
  const follow = async () => {
    if (repo.clones && (await repo.clones.shared())) await repo.clones.refresh();
    else if ((await findBase(repo).catch(() => undefined))?.followed) await fetchBase(repo);
  };
  const { stop } = repeat(follow, FOLLOW_MS, onError);
  // A remote that is silent must not hold up the end.
  return { stop: async () => void stop() };
}

/** Watches beta, takes the steps that need no person, finishes interrupted ones, and follows the remote. */
export function tendReleases(app: App, stopping: AbortSignal, onError: (error: unknown) => void) {
  const release = releaseOf(app, stopping);
  const report = (error: unknown) => stopping.aborted || onError(error);
  const readBase = () => findBase(app.repo).catch(() => undefined);
  // A clone whose process has died may never start again, so there its approvals wait for no start.
  const finishOthers = async () => {
    if ((await app.repo.clones?.shared()) && (await isAnyVerifying(release))) await finishInterrupted(release);
  };
  const watcher = repeat(() => watchBeta(release, stopping), WATCH_MS, report);
  const others = [
    followRemote(app, report),
    repeat(() => finishMoves(release), FINISH_MS, report),
    repeat(() => finishLine(release, 'urgent'), DECISIONS_MS, report),
    repeat(() => finishLine(release, 'ordinary'), DECISIONS_MS, report),
    repeat(finishOthers, FINISH_MS, report),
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
