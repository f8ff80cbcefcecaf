import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { isOn } from '../admin/switches.ts';
import { secretsInProse } from '../engine/secrets.ts';
import { calibrationStock } from '../open-lane/calibration/stock.ts';
import { openCatalogue } from '../open-lane/files/catalogue.ts';
import type { Notice } from '../open-lane/files/qualifier.ts';
import type { Lane } from '../open-lane/lane.ts';
import { sharedFor } from '../support/shared-for.ts';
import type { App } from './app.ts';

/** Requests and jobs read the base themselves; this is for when none comes. */
export const FOLLOW_BASE_MS = 3000;

interface LaneOptions {
  /** Whether candidates are judged in this process. Its sandbox is then tried at once. */
  worker: boolean;
  tell(notice: Notice): void;
}

/** The open lane of one process. `abort` ends whatever waits in it. */
export async function openLane(app: App, { worker, tell }: LaneOptions): Promise<{ lane: Lane; abort(): void }> {
  const { repo, settings, store, engine } = app;
  const stopper = new AbortController();
  const stopping = stopper.signal;
  setMaxListeners(0, stopping);
  const catalogue = await openCatalogue({ repo, engine, stopping, tell });
  if (worker) await engine.sandbox();
  const restock = worker ? calibrationStock({ store, catalogue, runnerIsOn: () => isOn(app, 'runner') }) : undefined;
  const isPublic = sharedFor(500, async () => (await catalogue.present())?.base.config.public === true);
  const inTurn = pLimit(1);
  const secretsIn = (text: string) => inTurn(secretsInProse, text, engine);
  return {
    lane: { store, settings, catalogue, isPublic, secretsIn, restock, stopping, heldRequests: new Map() },
    abort: () => stopper.abort(),
  };
}
