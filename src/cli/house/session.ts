import { openApp } from '../../app/app.ts';
import { localVenue } from '../../house/local.ts';
import { remoteVenue } from '../../house/remote.ts';
import { interrupted, type Work } from '../../house/work.ts';
import { modelFor } from '../../models/model.ts';
import { findBase } from '../../repo/base-branch.ts';
import { dataDirOf } from '../../repo/repository.ts';
import type { SluiceError } from '../../support/errors.ts';
import type { CommonOptions } from '../command.ts';
import type { Context } from '../context.ts';
import { paragraph } from '../layout.ts';
import { EXIT_MISTAKE, explain, sayMistake } from '../mistake.ts';
import { lookOf } from '../output.ts';
import { withProgress } from '../progress.ts';

export interface HouseOptions extends CommonOptions {
  url?: string;
  invite?: string;
}

/** Runs a house agent where the options say. `tell` leaves a line among the progress. */
export async function withHouseAgent<T extends object>(
  context: Context,
  { url, invite }: HouseOptions,
  role: 'contributor' | 'reviewer',
  run: (work: Work, tell: (text: string) => void) => Promise<T>,
): Promise<T & { agent_id: string; model: string }> {
  const { repo, settings } = context;
  const { config, notes } = await findBase(repo);
  const lines = (text: string) => paragraph(text, lookOf(process.stderr), 2);
  for (const note of notes) process.stderr.write(`${lines(note).join('\n')}\n`);
  const model = modelFor(role, config, settings, process.env);
  const stopper = new AbortController();
  const { signal } = stopper;
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopper.abort(interrupted()));

  return withProgress(async (progress, write) => {
    const say = (text: string) => progress({ type: 'step', text });
    const at = async (venue: Work['venue']) => ({
      ...(await run({ venue, model, signal, say }, (text) => write(lines(text)))),
      agent_id: venue.agentId,
      model: model.name,
    });
    if (url)
      return at(
        await remoteVenue({ url, model: model.name, role, invite, dataDir: dataDirOf(repo, settings), signal }),
      );
    const app = await openApp(context);
    try {
      const venue = await localVenue(app, { model: model.name, worker: role === 'contributor', signal }, say);
      return await at(venue).finally(venue.close);
    } finally {
      await app.close();
    }
  });
}

/** Says why a run ended early, and gives that as fields of its JSON. */
export function reportFailure(error: SluiceError | undefined) {
  if (!error) return { origin: null, error: null };
  sayMistake({ ...explain(error), message: `${error.message} (origin: ${error.origin})` });
  return { origin: error.origin, error: explain(error) };
}

export const exitCodeFor = (error: SluiceError | undefined): number => (error?.origin === 'infra' ? EXIT_MISTAKE : 1);
