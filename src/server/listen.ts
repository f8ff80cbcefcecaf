import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Refusal } from '../open-lane/refusal.ts';
import { newId } from '../store/ids.ts';
import { SluiceError } from '../support/errors.ts';
import type { Api } from './context.ts';
import { refusalResponse } from './envelope.ts';
import { ARRIVAL_LIMITS, discardRest, refuseUnread } from './unread-request.ts';

/** How long requests under way get to finish when the server stops. */
const GRACE_MS = 2000;

export async function listen(api: Api, { port, host }: { port: number; host: string }) {
  const unreadable = new Refusal('bad_request', 'The request has no valid Host or path. Correct it and send it again.');
  const answer = async (request: Request, bindings: unknown) => {
    const response = await api.fetch(request, bindings as HttpBindings);
    discardRest(bindings as HttpBindings);
    return response;
  };
  const listener = getRequestListener(answer, {
    errorHandler: () => refusalResponse(unreadable, newId('req')),
  });
  const server = createServer({ ...ARRIVAL_LIMITS, requireHostHeader: false }, listener);
  server.on('clientError', refuseUnread);
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw explained(error, port, host);
  });

  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return {
    url: `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      const idle = setInterval(() => server.closeIdleConnections(), 20);
      const grace = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await closed;
      clearInterval(idle);
      clearTimeout(grace);
    },
  };
}

function explained(error: NodeJS.ErrnoException, port: number, host: string): SluiceError {
  const mend = 'Choose another with --port; 0 picks a free one.';
  if (error.code === 'EADDRINUSE') return new SluiceError(`Port ${port} on ${host} is already in use.`, { mend });
  if (error.code === 'EACCES') return new SluiceError(`This user may not listen on port ${port}.`, { mend });
  return new SluiceError(`Sluice cannot listen on ${host}: ${error.message}.`, {
    mend: 'Give --host an address of this machine.',
  });
}
