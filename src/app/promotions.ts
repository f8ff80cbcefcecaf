import { isOn } from '../admin/switches.ts';
import { followPromotion } from '../open-lane/decisions/follow-promotion.ts';
import { finishInterrupted } from '../release/approve.ts';
import type { Release } from '../release/release.ts';
import type { App } from './app.ts';

export function releaseOf(app: App): Release {
  const { repo, store, engine } = app;
  return { repo, store, engine, runnerIsOn: () => isOn(app, 'runner'), onStatus: followPromotion };
}

/** For the server's start. It may verify, so the server does not wait for it. */
export const finishPromotions = (app: App): Promise<void> => finishInterrupted(releaseOf(app));
