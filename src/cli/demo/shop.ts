import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { z } from 'zod';
import { gitIn } from '../../repo/git.ts';
import { shellWord } from '../../support/text.ts';

const VISITS = ['/', '/price?copies=5', '/slug?title=Emma', '/price?copies=20', '/isbn?text=0-306-40615-2'];
const CHANNELS = ['production', 'beta'] as const;

const addresses = z.object({ production: z.string(), beta: z.string() });

/** The sample's site, with both channels on loopback. */
export type Shop = z.output<typeof addresses> & { close(): Promise<void> };

const sitesIn = (folder: string) => join(folder, '.git', 'sites');

/** The `release:` section for a copy of the sample in `folder`. */
export function releaseSection(folder: string): string {
  const script = (name: string) => [process.execPath, `web/${name}.js`, sitesIn(folder)].map(shellWord).join(' ');
  const beta = { metrics: { command: script('metrics'), min_requests: 100 } };
  return stringify({ release: { deploy: script('deploy'), beta } }, { lineWidth: 0 });
}

/** Both channels start on the base. */
export async function openShop(folder: string): Promise<Shop> {
  const sites = sitesIn(folder);
  const [COMMIT, TREE] = [await gitIn(folder).text(['rev-parse', 'main']), join(sites, 'first')];
  await mkdir(sites);
  await gitIn(folder).bytes(['checkout-index', '--all', `--prefix=${TREE}/`]);
  for (const CHANNEL of CHANNELS) {
    await promisify(execFile)(process.execPath, ['web/deploy.js', sites], {
      cwd: folder,
      env: { CHANNEL, COMMIT, TREE },
    });
  }
  // It ends when its stdin closes, so it cannot outlive the demo.
  const server = spawn(process.execPath, ['web/server.js', sites], {
    cwd: folder,
    env: {},
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  const [line] = await Promise.race([once(server.stdout, 'data'), ended]);
  const close = async () => {
    server.kill();
    await ended;
  };
  return { ...addresses.parse(JSON.parse(String(line))), close };
}

/** Sends visitors to both channels for as long as `work` takes. */
export async function withVisitors<T>(shop: Shop, work: () => Promise<T>): Promise<T> {
  let isOver = false;
  const visit = (url: string) => fetch(url).then((response) => response.text());
  const visitors = (async () => {
    while (!isOver) {
      await Promise.allSettled([
        ...CHANNELS.flatMap((channel) => VISITS.map((path) => visit(shop[channel] + path))),
        sleep(30),
      ]);
    }
  })();
  return work().finally(() => {
    isOver = true;
    return visitors;
  });
}
