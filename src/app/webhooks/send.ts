import { lookup } from 'node:dns';
import { request as http } from 'node:http';
import { request as https } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { Webhook as Signer } from 'standardwebhooks';
import { addressMatcher } from '../../server/address.ts';
import type { Webhook } from '../../store/tables/webhooks.ts';
import { VERSION } from '../../support/package.ts';

export interface Message {
  /** The same at every try, so that a receiver can drop a repeat. */
  id: string;
  type: string;
  timestamp: string;
  data: Record<string, unknown>;
}

const isReserved = addressMatcher([
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3', '2001::/32', '2002::/16'],
]);
const isGlobalUnicast = addressMatcher(['2000::/3']);

/** Of IPv6, only global unicast counts, which leaves out the forms that carry an IPv4 address. */
export const isPublicAddress = (address: string): boolean =>
  (isIP(address) === 4 || isGlobalUnicast(address)) && !isReserved(address);

const NOT_PUBLIC = 'its address is not public';

/** Checks the very addresses that the connection will use, since a name may point elsewhere by now. */
const publicLookup: LookupFunction = (name, options, done) =>
  lookup(name, options, (error, found, family) => {
    const addresses = typeof found === 'string' ? [found] : (found ?? []).map(({ address }) => address);
    done(error ?? (addresses.every(isPublicAddress) ? null : new Error(NOT_PUBLIC)), found, family);
  });

/** One try. It gives why it failed, in words that hold nothing of the address or the answer, or undefined. */
export function send(
  { url, secret, reach }: Pick<Webhook, 'url' | 'secret' | 'reach'>,
  { id, ...payload }: Message,
  { timeoutMs, stopping }: { timeoutMs: number; stopping?: AbortSignal },
): Promise<string | undefined> {
  if (reach === null) return Promise.resolve('no admin has enabled it');
  const target = new URL(url);
  const host = target.hostname.replace(/^\[|\]$/g, '');
  if (reach === 'public' && isIP(host) && !isPublicAddress(host)) return Promise.resolve(NOT_PUBLIC);

  const body = JSON.stringify(payload);
  const now = new Date();
  const headers = {
    'content-type': 'application/json',
    'user-agent': `Sluice/${VERSION}`,
    'webhook-id': id,
    'webhook-timestamp': Math.floor(now.getTime() / 1000),
    'webhook-signature': new Signer(secret).sign(id, now, body),
  };
  const options = {
    method: 'POST',
    headers,
    agent: false,
    signal: stopping,
    ...(reach === 'public' && { lookup: publicLookup }),
  };
  return new Promise<string | undefined>((resolve) => {
    // Node's own client, which follows no redirect.
    const outgoing = (target.protocol === 'https:' ? https : http)(target, options, ({ statusCode = 0 }) =>
      end(statusCode >= 200 && statusCode < 300 ? undefined : `it answered ${statusCode}`),
    );
    const timer = setTimeout(() => end(`it did not answer within ${timeoutMs} ms`), timeoutMs);
    function end(failure: string | undefined): void {
      clearTimeout(timer);
      outgoing.destroy();
      resolve(failure);
    }
    outgoing.on('error', ({ message, code = 'cause unknown' }: NodeJS.ErrnoException) =>
      end(message === NOT_PUBLIC ? message : `the connection failed (${code})`),
    );
    outgoing.end(body);
  }).catch(() => 'its address cannot be used');
}
