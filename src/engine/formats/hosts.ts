import type { Problem } from './protocol.ts';

const HERE = 'relative.invalid';

/** Where a link leads outside the repository, as a browser would read it; undefined for a relative link. */
export function hostOf(url: string): string | undefined {
  const base = `${/^https:/i.test(url) ? 'http' : 'https'}://${HERE}/`;
  if (!URL.canParse(url, base)) return url.slice(0, 60);
  const { protocol, hostname, pathname } = new URL(url, base);
  if (protocol === 'mailto:') return pathname.split('@').at(-1)?.toLowerCase();
  if (!/^https?:$/.test(protocol)) return `${protocol}${hostname}`;
  return hostname === HERE ? undefined : hostname.replace(/^www\./, '');
}

/** One doubt for each host that `known` does not lead to. */
export function newHosts(links: readonly { url: string; line?: number }[], known: readonly string[]): Problem[] {
  const seen = new Set(known.map(hostOf));
  return links.flatMap(({ url, line }) => {
    const host = hostOf(url);
    if (host === undefined || seen.has(host)) return [];
    seen.add(host);
    const mend = 'Sluice follows no link. See for yourself where it leads.';
    return {
      rule: 'new_host',
      weight: 'doubt',
      message: `It links to a new host: ${host}.`,
      mend,
      identity: host,
      line,
    };
  });
}
