import { BlockList, isIP, isIPv4 } from 'node:net';

/** One spelling for each address: IPv6 in full, and IPv4 as itself even where it arrived inside IPv6. */
export function canonical(address: string): string | undefined {
  const [bare = ''] = address.split('%');
  if (isIP(bare) !== 6) return isIPv4(bare) ? bare : undefined;
  const [head = [], rest = []] = new URL(`http://[${bare}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const full = [...head, ...Array<string>(8 - head.length - rest.length).fill('0'), ...rest];
  if (full.slice(0, 6).join(':') !== '0:0:0:0:0:ffff') return full.join(':');
  return full
    .slice(6)
    .map((group) => Number.parseInt(group, 16))
    .flatMap((pair) => [pair >> 8, pair & 255])
    .join('.');
}

const familyOf = (address: string) => (isIPv4(address) ? 'ipv4' : 'ipv6');

/** `ranges` are addresses or CIDR ranges. */
export function addressMatcher(ranges: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [address = '', prefix] of ranges.map((range) => range.split('/'))) {
    if (prefix) list.addSubnet(address, Number(prefix), familyOf(address));
    else list.addAddress(address, familyOf(address));
  }
  return (address) => {
    const known = canonical(address);
    return known !== undefined && list.check(known, familyOf(known));
  };
}

/** Some proxies write a port after the address. */
const withoutPort = (hop: string) => hop.replace(/^\[(.*)\](:\d+)?$/, '$1').replace(/^([\d.]+):\d+$/, '$1');

/**
 * Who is asking, as rate limits see it: an IPv4 address or an IPv6 /64. `X-Forwarded-For` is read from its end, and
 * only as far as trusted proxies wrote it.
 */
export function clientNetwork(peer: string, forwardedFor: string | undefined, isTrusted: (address: string) => boolean) {
  let client = canonical(peer) ?? 'unknown';
  for (const hop of forwardedFor?.split(',').reverse() ?? []) {
    const address = canonical(withoutPort(hop.trim()));
    if (!address || !isTrusted(client)) break;
    client = address;
  }
  return client.split(':').slice(0, 4).join(':');
}
