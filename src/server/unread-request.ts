import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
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
