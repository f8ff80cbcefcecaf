import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideOwner } from '../../admin/admins.ts';
import { appointAgent } from '../../admin/agents.ts';
import { inviteAgent } from '../../admin/invite-agent.ts';
import { makeLinkCode } from '../../admin/sessions.ts';
import { type App, openApp } from '../../app/app.ts';
import { startServer } from '../../app/server.ts';
import { readSettings, VARIABLES } from '../../config/settings.ts';
import type { Report } from '../../engine/report.ts';
import { listPromotions, readPromotion } from '../../release/view.ts';
import { openRepository } from '../../repo/repository.ts';
import { sandboxVariables } from '../../sandbox/choice.ts';
import { signInLink } from '../../server/console/sign-in.tsx';
import { shellWord } from '../../support/text.ts';
import { EXECUTABLE, invocation } from '../invocation.ts';
import { copySampleTo } from './sample.ts';
import { openShop, type Shop } from './shop.ts';

const HOST = '127.0.0.1';

/** The demo's only settings, besides the choice of sandbox. The user's own could point it at their data. */
const SETTINGS = {
  CONTRIB_RUN_TIMEOUT: '3',
  CONTRIB_BETA_WINDOW: '3',
  CONTRIB_METRICS_INTERVAL: '1',
  RATE_LIMIT_CONTRIB_CHALLENGE: 'off',
  RATE_LIMIT_CONTRIB_SUBMIT: 'off',
  RATE_LIMIT_CONTRIB_REVIEW_NEXT: 'off',
  RATE_LIMIT_CONTRIB_REVIEW: 'off',
};

/** A copy of the sample, and a server in front of it. */
export interface Stage {
  folder: string;
  url: string;
  /** Opens the console as the owner, once. */
  consoleLink: string;
  /** The report as the owner sees it. Its author is not told what came out of a run. */
  reportOf(candidateId: string): Promise<Report>;
  standingOf(candidateId: string): Promise<{ status: string; reason: string | null }>;
  invite(): Promise<string>;
  appoint(agentId: string): Promise<unknown>;
  promotionOf(candidateId: string): ReturnType<typeof readPromotion>;
  isTryingBeta(): Promise<boolean>;
  shop: Shop;
  /** Runs a command of Sluice on the copy with --json, as its owner would, and gives its stdout. */
  sluice(...args: string[]): Promise<string>;
  /** The same command, for the user to type. */
  commandLine(...args: string[]): string;
}

async function isFree(port: number): Promise<boolean> {
  const probe = createServer();
  try {
    await once(probe.listen(port, HOST), 'listening');
    await once(probe.close(), 'close');
    return true;
  } catch {
    return false;
  }
}

function commandsFor(folder: string): Pick<Stage, 'sluice' | 'commandLine'> {
  const inherited = Object.keys(VARIABLES).filter((name) => process.env[name] && !(name in sandboxVariables()));
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.includes(name)));
  const unset = inherited.length > 0 ? ['env', ...inherited.map((name) => `-u ${name}`)] : [];
  return {
    sluice: (...args) =>
      new Promise((resolve) => {
        const command = [EXECUTABLE, ...args, '--repo', folder, '--json'];
        execFile(process.execPath, command, { env: { ...env, ...SETTINGS } }, (_, stdout) => resolve(stdout));
      }),
    commandLine: (...args) => [...unset, invocation(), ...args, '--repo', shellWord(folder)].join(' '),
  };
}

function viewsOf({
  store,
}: App): Pick<Stage, 'reportOf' | 'standingOf' | 'invite' | 'appoint' | 'promotionOf' | 'isTryingBeta'> {
  return {
    async reportOf(id) {
      const query = store.db.selectFrom('candidates').select('report').where('id', '=', id);
      const { report } = await query.executeTakeFirstOrThrow();
      return JSON.parse(report ?? '') as Report;
    },
    standingOf: (id) =>
      store.db.selectFrom('candidates').select(['status', 'reason']).where('id', '=', id).executeTakeFirstOrThrow(),
    invite: async () => (await inviteAgent(store, 'Sluice demo')).invite,
    appoint: (agentId) => appointAgent(store, { agentId, actor: 'Sluice demo' }),
    isTryingBeta: async () => (await listPromotions(store)).some(({ in_beta }) => in_beta),
    promotionOf: (id) => readPromotion(store, id),
  };
}

/** Nothing of the stage is left once `play` has ended. Where `port` is taken, a free one is used. */
export async function withStage<T>(port: number, play: (stage: Stage) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'sluice-demo-')));
  const undo: (() => Promise<void>)[] = [() => rm(folder, { recursive: true, force: true, maxRetries: 5 })];
  try {
    await copySampleTo(folder);
    const shop = await openShop(folder);
    undo.unshift(shop.close);
    const app = await openApp({
      repo: await openRepository(folder),
      settings: readSettings({ ...SETTINGS, ...sandboxVariables() }),
    });
    undo.unshift(app.close);
    const where = { host: HOST, port: (await isFree(port)) ? port : 0 };
    const server = await startServer(app, { ...where, worker: true, logTo: { write: () => {} } });
    undo.unshift(server.stop);
    const consoleLink = signInLink(server.url, await makeLinkCode(app.store, (await provideOwner(app)) ?? ''));
    return await play({ folder, shop, url: server.url, consoleLink, ...viewsOf(app), ...commandsFor(folder) });
  } finally {
    for (const step of undo) await step();
  }
}
