import type { Notice } from '../open-lane/files/qualifier.ts';
import { endHouseChallenge, enrolHouseAgent } from '../open-lane/house.ts';
import type { Lane } from '../open-lane/lane.ts';
import { withoutQuotas } from '../open-lane/quotas.ts';
import { proposeWinners } from '../open-lane/tournament/winners.ts';
import { createApi } from '../server/api/index.ts';
import type { App } from './app.ts';
import { judgeCandidates } from './candidates.ts';
import { openLane } from './lane.ts';
import { createLog } from './log.ts';
import { releaseOf } from './promotions.ts';
import { requireFitSandbox } from './strangers.ts';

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
  if (options.worker) await requireFitSandbox(app);
  const { lane: shared, abort } = await openLane(app, { worker: options.worker, tell });
  if (options.signal.aborted) abort();
  options.signal.addEventListener('abort', abort);
  const houseAgent = await enrolHouseAgent(app.store, options.model);
  const lane: Lane = { ...shared, settings: withoutQuotas(app.settings), restock: undefined, houseAgent };
  const log = createLog(process.stderr);
  const api = await createApi(lane, { host: HOST, log });
  const worker = options.worker ? judgeCandidates(lane, app.engine, log) : undefined;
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
      abort();
      await worker?.stop();
      await proposeWinners(releaseOf(app));
    },
  };
}
