import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import { Refusal } from '../open-lane/refusal.ts';
import { newId } from '../store/ids.ts';
import { plural } from '../support/text.ts';
import { refusalResponse } from './envelope.ts';

export const ARRIVAL_LIMITS = { maxHeaderSize: 16_384, requestTimeout: 60_000, connectionsCheckingInterval: 1000 };

const CAUSES: Record<string, [status: number, message: string]> = {
  HPE_HEADER_OVERFLOW: [
    431,
    `The path and the headers are over the limit of ${plural(ARRIVAL_LIMITS.maxHeaderSize, 'byte')}. Send less.`,
  ],
  ERR_HTTP_REQUEST_TIMEOUT: [
    408,
    `The request did not arrive within the limit of ${ARRIVAL_LIMITS.requestTimeout / 1000} seconds. Send it again.`,
  ],
};

/** Answers what never reaches a route. Node.js would send the status alone. */
export async function refuseUnread({ code = '' }: NodeJS.ErrnoException, socket: Duplex): Promise<void> {
  const [status, message] = CAUSES[code] ?? [400, 'The request is not valid HTTP. Correct it and send it again.'];
  const body = await refusalResponse(new Refusal('bad_request', message), newId('req')).text();
  const head = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, 'Content-Type: application/json', 'Connection: close'];
  if (socket.writable) socket.write([...head, `Content-Length: ${Buffer.byteLength(body)}`, '', body].join('\r\n'));
  socket.destroy();
}

/** How long a client that is still sending gets to read its answer. Closing under it would reset the connection. */
const LINGER_MS = 1000;

/**
 * For a request that is answered before its body was read, as with a 413 or a 401. If all of it has arrived, the
 * connection goes on. Otherwise the answer says that it ends, so that the client sends nothing more on it.
 */
export function discardRest({ incoming, outgoing }: HttpBindings): void {
  const { headers, socket } = incoming;
  if (incoming.readableEnded || !(Number(headers['content-length']) > 0 || headers['transfer-encoding'])) return;
  incoming.removeAllListeners('data').resume();
  if (incoming.complete || outgoing.headersSent) return;
  outgoing.setHeader('Connection', 'close');
  socket.destroySoon = () => {
    socket.end();
    setTimeout(() => socket.destroy(), LINGER_MS).unref();
  };
}
