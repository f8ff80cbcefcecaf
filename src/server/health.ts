import type { Lane } from '../open-lane/lane.ts';
import { Refusal } from '../open-lane/refusal.ts';
import type { Api } from './context.ts';
import { envelope } from './envelope.ts';

/**
 * Added before the check of `Host` and the limit on requests: a probe names the server as it likes, and a flood from
 * its address must not make the server look down. So these tell nothing private, and cost next to nothing.
 */
export function addHealthRoutes(api: Api, { store, stopping }: Lane): void {
  api.get('/healthz', (c) => c.json(envelope(c, { status: 'ok' })));
  api.get('/readyz', async (c) => {
    if (stopping.aborted) throw new Refusal('not_ready', 'The server is stopping.');
    if ((await store.presence.check()) !== 'answers') throw new Refusal('not_ready', 'The database does not answer.');
    return c.json(envelope(c, { status: 'ready' }));
  });
}
