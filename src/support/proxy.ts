import { isIP } from 'node:net';
import type { Agent, Dispatcher } from 'undici';
import { addressMatcher } from './address.ts';
import { SluiceError } from './errors.ts';

type Environment = Record<string, string | undefined>;

const isLoopback = addressMatcher(['127.0.0.0/8', '0.0.0.0', '::1']);

/** A URL's host, without the brackets of IPv6. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

/** An entry of NO_PROXY: `*`, a name with all below it, an address or a CIDR range. A name or address may have a port. */
function covers(entry: string, url: URL): boolean {
  const host = hostOf(url).replace(/\.$/, '');
  const [, listed = entry, port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const [address = '', prefix = '0'] = listed.split('/');
  const family = isIP(address);
  if (family) return /^\d+$/.test(prefix) && +prefix <= (family === 4 ? 32 : 128) && addressMatcher([listed])(host);
  return listed === '*' || `.${host}`.endsWith(`.${listed.replace(/^\*?\./, '').toLowerCase()}`);
}

/** The proxy that the environment names for an address. This machine is always reached directly. */
export function proxyFor(url: URL, env: Environment = process.env): URL | undefined {
  const read = (name: string) => (env[name.toLowerCase()] || env[name])?.trim();
  const variable = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = read(variable);
  if (!given || isLoopback(hostOf(url)) || /(^|\.)localhost\.?$/.test(url.hostname)) return undefined;
  if (
    read('NO_PROXY')
      ?.match(/[^\s,]+/g)
      ?.some((entry) => covers(entry, url))
  )
    return undefined;
  const proxy = URL.parse(given.includes('://') ? given : `http://${given}`);
  if (proxy && /^(https?|socks5):$/.test(proxy.protocol)) return proxy;
  // The value is not quoted, since it may hold a password.
  throw new SluiceError(`${variable} is not the address of a proxy.`, {
    mend: 'Set it to one such as http://proxy.example.com:3128.',
  });
}

/** Most proxies open a tunnel only to port 443, so plain HTTP is handed to them unless `proxyTunnel` is set. */
export async function dispatcherVia(
  proxy: URL | undefined,
  { proxyTunnel = false, ...options }: Agent.Options & { proxyTunnel?: boolean } = {},
): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import('undici');
  return proxy ? new ProxyAgent({ ...options, uri: proxy.href, proxyTunnel }) : new Agent(options);
}

const dispatchers = new Map<string | undefined, Promise<Dispatcher>>();

interface Outgoing {
  method?: string | undefined;
  headers?: RequestInit['headers'];
  body?: RequestInit['body'];
  signal: AbortSignal;
}

/** A `fetch` that goes through the environment's proxy, and follows no redirect. */
export async function fetchOutside(url: URL, { method = 'GET', headers, body, signal }: Outgoing): Promise<Response> {
  const proxy = proxyFor(url);
  const dispatcher = dispatchers.get(proxy?.href) ?? dispatcherVia(proxy);
  dispatchers.set(proxy?.href, dispatcher);
  const { fetch } = await import('undici');
  const response = await fetch(url, {
    method,
    headers: [...new Headers(headers)],
    body: typeof body === 'string' || body instanceof URLSearchParams ? body : null,
    redirect: 'manual',
    signal,
    dispatcher: await dispatcher,
  });
  // The same class as Node's own, under other declarations.
  return response as unknown as Response;
}
