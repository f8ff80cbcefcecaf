import { setMaxListeners } from 'node:events';
import { openCatalogue } from '../open-lane/files/catalogue.ts';
import type { Notice } from '../open-lane/files/qualifier.ts';
import { endHouseChallenge, enrolHouseAgent } from '../open-lane/house.ts';
import type { Lane } from '../open-lane/lane.ts';
import { withoutQuotas } from '../open-lane/quotas.ts';
import { proposeWinners } from '../open-lane/tournament/winners.ts';
import { createApi } from '../server/api/index.ts';
import type { App } from './app.ts';
import { createLog } from './log.ts';
import { releaseOf } from './promotions.ts';
import { startWorker } from './worker.ts';

const HOST = '127.0.0.1';

export interface HouseLaneOptions {
  model: string;
  /** Whether the gates run in this process. */
  worker: boolean;
  /** Ends the requests that wait. */
  signal: AbortSignal;
}

/** The public API inside this process, for one house agent. No socket is opened, so nobody else can reach it. */
export async function openHouseLane(app: App, options: HouseLaneOptions, tell: (notice: Notice) => void) {
  const { repo, store, engine } = app;
  const stopper = new AbortController();
  const stopping = stopper.signal;
  setMaxListeners(0, stopping);
  options.signal.addEventListener('abort', () => stopper.abort());
  const catalogue = await openCatalogue({ repo, engine, stopping, tell });
  if (options.worker) await engine.sandbox();
  const houseAgent = await enrolHouseAgent(store, options.model);
  const settings = withoutQuotas(app.settings);
  const lane: Lane = { store, settings, catalogue, stopping, heldRequests: new Map(), houseAgent };
  const log = createLog(process.stderr);
  const api = await createApi(lane, { host: HOST, log });
  const worker = options.worker ? startWorker(lane, engine, log) : undefined;
  const connection = { incoming: { socket: { remoteAddress: HOST } } };

  return {
    agentId: houseAgent,
    send: async (path: string, init: RequestInit) => api.fetch(new Request(`http://${HOST}${path}`, init), connection),
    async endChallenge(id: string) {
      const winner = await endHouseChallenge(lane, id);
      await proposeWinners(releaseOf(app));
      return winner;
    },
    async close() {
      stopper.abort();
      await worker?.stop();
      await proposeWinners(releaseOf(app));
    },
  };
}
