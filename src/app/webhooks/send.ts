import dns from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { unescape as unescaped } from 'node:querystring';
import { promisify } from 'node:util';
import { Webhook as Signer } from 'standardwebhooks';
import type { Webhook } from '../../store/tables/webhooks.ts';
import { addressMatcher } from '../../support/address.ts';
import { SluiceError } from '../../support/errors.ts';
import { VERSION } from '../../support/package.ts';
import { dispatcherVia, hostOf, proxyFor } from '../../support/proxy.ts';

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
  dns.lookup(name, options, (error, found, family) => {
    const addresses = typeof found === 'string' ? [found] : (found ?? []).map(({ address }) => address);
    done(error ?? (addresses.every(isPublicAddress) ? null : new Error(NOT_PUBLIC)), found, family);
  });

/** A proxy would look the name up again, so it is given an address that was checked, and the name stays in `Host`. */
async function publicOrigin(target: URL): Promise<string> {
  const found = await promisify(dns.lookup)(hostOf(target), { all: true });
  const chosen = found.find(({ family }) => family === 4) ?? found[0];
  if (!chosen || !found.every(({ address }) => isPublicAddress(address))) throw new Error(NOT_PUBLIC);
  const pinned = new URL(target.origin);
  pinned.hostname = chosen.family === 6 ? `[${chosen.address}]` : chosen.address;
  return pinned.origin;
}

/** Gives the answer's status. It follows no redirect, and reads no body. */
async function post(
  target: URL,
  mustBePublic: boolean,
  { headers, ...request }: { headers: Record<string, string>; body: string; signal: AbortSignal },
): Promise<number> {
  const proxy = proxyFor(target);
  const origin = proxy && mustBePublic ? await publicOrigin(target) : target.origin;
  const guard = proxy ? { proxyTunnel: true } : { connect: { lookup: publicLookup } };
  const dispatcher = await dispatcherVia(proxy, { connectTimeout: 0, headersTimeout: 0, ...(mustBePublic && guard) });
  const login = Buffer.from(`${unescaped(target.username)}:${unescaped(target.password)}`).toString('base64');
  const close = () => void dispatcher.destroy();
  request.signal.addEventListener('abort', close);
  try {
    const { statusCode, body } = await dispatcher.request({
      ...request,
      origin,
      path: target.pathname + target.search,
      method: 'POST',
      headers: {
        ...headers,
        host: target.host,
        ...((target.username || target.password) && { authorization: `Basic ${login}` }),
      },
    });
    body.on('error', () => {});
    return statusCode;
  } finally {
    request.signal.removeEventListener('abort', close);
    close();
  }
}

/** One try. It gives why it failed, in words that hold nothing of the address or the answer, or undefined. */
export async function send(
  { url, secret, reach }: Pick<Webhook, 'url' | 'secret' | 'reach'>,
  { id, ...payload }: Message,
  { timeoutMs, stopping }: { timeoutMs: number; stopping?: AbortSignal },
): Promise<string | undefined> {
  if (reach === null) return 'no admin has enabled it';
  const target = new URL(url);
  if (reach === 'public' && isIP(hostOf(target)) && !isPublicAddress(hostOf(target))) return NOT_PUBLIC;

  const body = JSON.stringify(payload);
  const now = new Date();
  const headers = {
    'content-type': 'application/json',
    'user-agent': `Sluice/${VERSION}`,
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Signer(secret).sign(id, now, body),
  };
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), timeoutMs);
  try {
    const signal = AbortSignal.any([late.signal, ...(stopping ? [stopping] : [])]);
    const status = await post(target, reach === 'public', { headers, body, signal });
    return status >= 200 && status < 300 ? undefined : `it answered ${status}`;
  } catch (error) {
    if (late.signal.aborted) return `it did not answer within ${timeoutMs} ms`;
    const { message, code = 'cause unknown' } = error as NodeJS.ErrnoException;
    return message === NOT_PUBLIC || error instanceof SluiceError ? message : `the connection failed (${code})`;
  } finally {
    clearTimeout(timer);
  }
}
