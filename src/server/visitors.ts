import { createHmac } from 'node:crypto';
import { isIP } from 'node:net';
import { createMiddleware } from 'hono/factory';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../config/settings.ts';
import type { Visitor } from '../open-lane/lane.ts';
import { Refusal } from '../open-lane/refusal.ts';
import { addressMatcher, clientNetwork } from '../support/address.ts';
import type { Env, RequestContext } from './context.ts';
import { RELAYED, whyNotOwn } from './peer.ts';

const FORWARDING_HEADER = /^(forwarded(-for)?|via|x-forwarded(-.*)?|.*-(real|client|connecting)-ip|client-ip)$/;

interface Options {
  settings: Settings;
  /** The name or address that the server listens on. */
  host: string;
  addressKey: string;
}

/** Finds out who is asking, and turns away what a web page may have sent through the owner's browser. */
export function identifyVisitor({ settings, host, addressKey }: Options) {
  const isTrustedProxy = addressMatcher(settings.CONTRIB_TRUSTED_PROXIES);
  const isLoopback = addressMatcher(['127.0.0.0/8', '::1']);
  const publicUrl = settings.CONTRIB_PUBLIC_URL ? new URL(settings.CONTRIB_PUBLIC_URL) : undefined;
  const knownNames = ['localhost', host.toLowerCase(), publicUrl?.hostname];
  const visitors = new LRUCache<string, Visitor>({
    max: 10_000,
    memoMethod: (network) => ({ address: createHmac('sha256', addressKey).update(network).digest('hex').slice(0, 32) }),
  });

  return createMiddleware<Env>(async (c, next) => {
    const url = new URL(c.req.url);
    const name = url.hostname.replace(/^\[|\]$/g, '');
    // A page can point a name of its own at this server, but it cannot make an address its own.
    if (!isIP(name) && !knownNames.includes(name)) {
      throw new Refusal(
        'unknown_host',
        'This server does not answer to that name. Its owner can add it as CONTRIB_PUBLIC_URL.',
      );
    }
    const origin = c.req.header('origin');
    if (origin !== undefined && origin !== url.origin && origin !== publicUrl?.origin) {
      throw new Refusal('cross_origin', 'Web pages of other sites may not call this API. Send no Origin header.');
    }

    const peer = c.env.incoming.socket.remoteAddress ?? '';
    const network = clientNetwork(peer, c.req.header('x-forwarded-for'), isTrustedProxy);
    c.set('visitor', visitors.memo(network));
    c.set('whyNotLocal', async () => {
      const forwarded = Object.keys(c.req.header()).some((header) => FORWARDING_HEADER.test(header));
      const askedLocally = name === 'localhost' || isLoopback(name) || name === host;
      if (!isLoopback(peer)) return 'it did not come over loopback';
      if (origin !== undefined) return 'a web page sent it';
      return forwarded || !askedLocally ? RELAYED : whyNotOwn(c.env.incoming.socket);
    });
    await next();
  });
}

/** Where agents reach this server. The request's own host is one that `identifyVisitor` has let through. */
export const originOf = (c: RequestContext, settings: Settings): string =>
  new URL(settings.CONTRIB_PUBLIC_URL ?? c.req.url).origin;
