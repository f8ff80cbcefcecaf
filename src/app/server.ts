import { setMaxListeners } from 'node:events';
import type { DestinationStream } from 'pino';
import { isOn } from '../admin/switches.ts';
import type { Settings } from '../config/settings.ts';
import { openBoard } from '../open-lane/board/write.ts';
import { calibrationStock } from '../open-lane/calibration/stock.ts';
import { tendChallenges } from '../open-lane/challenges/upkeep.ts';
import { openCatalogue } from '../open-lane/files/catalogue.ts';
import type { Lane } from '../open-lane/lane.ts';
import { WINNERS_TOPIC } from '../open-lane/tournament/settle.ts';
import { proposeWinners } from '../open-lane/tournament/winners.ts';
import { createApi } from '../server/api/index.ts';
import { listen } from '../server/listen.ts';
import { SluiceError } from '../support/errors.ts';
import { repeat } from '../support/repeat.ts';
import type { App } from './app.ts';
import { sendDigests } from './board.ts';
import { createLog, logEvents, logNotice } from './log.ts';
import { finishPromotions, releaseOf, tendReleases } from './promotions.ts';
import { startTaskWorker } from './tasks.ts';
import { deliverWebhooks } from './webhooks/deliver.ts';
import { startWorker } from './worker.ts';

/** Requests read the base themselves; this is for when none comes. */
const FOLLOW_BASE_MS = 3000;
const LOG_EVENTS_MS = 250;

interface ServerOptions {
  port: number;
  host: string;
  worker: boolean;
  /** Where the log's lines go; stderr by default. */
  logTo?: DestinationStream;
}

export interface RunningServer {
  url: string;
  /** Candidates that are being judged go back to the queue. The app stays open. */
  stop(): Promise<void>;
}

export async function startServer(app: App, options: ServerOptions): Promise<RunningServer> {
  const { repo, settings, store, engine } = app;
  const { port, host, logTo = process.stderr } = options;
  requireSafeRegistration(settings);

  const log = createLog(logTo);
  const stopper = new AbortController();
  const stopping = stopper.signal;
  setMaxListeners(0, stopping);
  const catalogue = await openCatalogue({ repo, engine, stopping, tell: (notice) => logNotice(log, notice) });
  if (options.worker) await engine.sandbox();
  const restock = options.worker
    ? calibrationStock({ store, catalogue, runnerIsOn: () => isOn(app, 'runner') })
    : undefined;
  const lane: Lane = { store, settings, catalogue, restock, stopping, heldRequests: new Map() };
  await openBoard(store);
  const http = await listen(await createApi(lane, { host, log, release: releaseOf(app) }), { port, host });

  const onError = (error: unknown) => log.error({ err: error }, 'Background work failed.');
  finishPromotions(app).catch(onError);
  const followBase = async () => {
    const edition = await tendChallenges(lane, catalogue.refresh);
    edition?.warm().catch(onError);
    restock?.().catch((error) => stopping.aborted || onError(error));
  };
  const proposer = repeat(() => proposeWinners(releaseOf(app)), FOLLOW_BASE_MS, onError);
  store.listen(WINNERS_TOPIC, proposer.wake);
  const background = [
    proposer,
    tendReleases(app, stopping, onError),
    sendDigests(store, onError),
    ...(options.worker ? [startWorker(lane, engine, log), startTaskWorker(app, log)] : []),
    deliverWebhooks(lane, log),
    repeat(followBase, FOLLOW_BASE_MS, onError),
    repeat(() => logEvents(store, log), LOG_EVENTS_MS, onError),
  ];

  return {
    url: http.url,
    async stop() {
      if (stopping.aborted) return;
      stopper.abort();
      await Promise.all([...background.map((each) => each.stop()), http.close()]);
      await logEvents(store, log);
    },
  };
}

function requireSafeRegistration({ CONTRIB_REGISTRATION, CONTRIB_ALLOW_L1_PROMOTE }: Settings): void {
  if (CONTRIB_REGISTRATION !== 'open' || CONTRIB_ALLOW_L1_PROMOTE) return;
  throw new SluiceError(
    'With CONTRIB_REGISTRATION=open, only bubblewrap would stand between strangers and this machine.',
    {
      mend: 'Hand out invites with sluice agents invite, or accept that with CONTRIB_ALLOW_L1_PROMOTE=true.',
      origin: 'policy',
    },
  );
}
