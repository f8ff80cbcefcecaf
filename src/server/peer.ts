import { readdir, readFile, readlink } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { endianness } from 'node:os';
import { canonical } from '../support/address.ts';
import { readIfThere } from '../support/files.ts';

/** Proxies and tunnels, as the kernel names them. A tunnel only dials out, so nothing else sets it apart from an agent. */
const RELAY =
  /^(nginx|openresty|caddy|haproxy|apache2|httpd|traefik|envoy|lighttpd|varnishd|cache-main|squid|stunnel\d?|socat|rinetd|redir|systemd-socket-|ssh|sshd.*|dropbear|dbclient|ngrok|cloudflared|tailscaled|frpc|bore|chisel|rathole|gost|zrok|tor|devtunnel|kubectl|docker-proxy|rootlessport|rootlesskit|slirp4netns|pasta.*|passt.*)$/;

const LISTENING = '0A';

/** One end of a TCP connection on this machine. `here` and `there` are an address and a port. */
interface End {
  here: string;
  there: string;
  uid: number;
  inode: string;
  isAccepted: boolean;
}

const place = (address = '', port = 0) => `${canonical(address)} ${port}`;

/** The kernel writes an address as 32-bit words in the processor's byte order. */
function placeOf(field: string): string {
  const [hex = '', port = ''] = field.split(':');
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  const address = bytes.length === 4 ? bytes.join('.') : bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return place(address, Number.parseInt(port, 16));
}

/** The ends in the text of /proc/net/tcp and tcp6 that some process holds. */
function endsIn(tables: string): End[] {
  const rows = tables
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([number = '', ...rest]) => /^\d+:$/.test(number) && rest[8] !== '0');
  const portOf = (field = '') => field.split(':')[1];
  const listening = new Set(rows.filter((row) => row[3] === LISTENING).map((row) => portOf(row[1])));
  return rows
    .filter((row) => row[3] !== LISTENING)
    .map(([, here = '', there = '', , , , , uid, , inode = '']) => ({
      here: placeOf(here),
      there: placeOf(there),
      uid: Number(uid),
      inode,
      isAccepted: listening.has(portOf(here)),
    }));
}

async function socketsOf(pid: number): Promise<Set<string | undefined>> {
  const files = await readdir(`/proc/${pid}/fd`).catch(() => []);
  const targets = await Promise.all(files.map((file) => readlink(`/proc/${pid}/fd/${file}`).catch(() => '')));
  return new Set(targets.map((target) => /^socket:\[(\d+)\]$/.exec(target)?.[1]));
}

async function holderOf({ inode }: End) {
  const pids = (await readdir('/proc')).map(Number).filter(Boolean);
  // A client is most often this process, or among the newest.
  for (const pid of new Set([process.pid, ...pids.sort((a, b) => b - a)])) {
    const sockets = await socketsOf(pid);
    if (sockets.has(inode)) return { pid, sockets, name: (await readIfThere(`/proc/${pid}/comm`)).trim() };
  }
  return undefined;
}

const UNKNOWN = 'the server cannot tell which program sent it';
export const RELAYED = 'it came through a proxy or a tunnel';

/**
 * Why a connection may be a stranger's, in words that complete "because". Undefined if a program of this process's
 * user made it, and that program serves nobody else. Headers cannot show this; the kernel can.
 */
export async function whyNotOwn(
  socket: Pick<Socket, 'localAddress' | 'localPort' | 'remoteAddress' | 'remotePort'>,
  tables = ['/proc/net/tcp', '/proc/net/tcp6'],
): Promise<string | undefined> {
  const accepted = {
    here: place(socket.localAddress, socket.localPort),
    there: place(socket.remoteAddress, socket.remotePort),
  };
  // Twice, since one reading skips rows while other connections come and go.
  const texts = await Promise.all([...tables, ...tables].map((path) => readFile(path, 'latin1').catch(() => '')));
  const ends = endsIn(texts.join('\n'));
  const byPlaces = new Map(ends.map((end) => [`${end.here} ${end.there}`, end]));
  const seen = new Set([process.pid]);

  async function doubtAbout({ here, there }: typeof accepted): Promise<string | undefined> {
    const peer = byPlaces.get(`${there} ${here}`);
    if (!peer) return UNKNOWN;
    if (peer.uid !== process.geteuid?.()) return 'a program of another user sent it, such as a proxy';
    const holder = await holderOf(peer);
    if (!holder) return UNKNOWN;
    if (seen.has(holder.pid)) return undefined;
    seen.add(holder.pid);
    if (RELAY.test(holder.name)) return RELAYED;
    for (const end of byPlaces.values()) {
      if (end.isAccepted && holder.sockets.has(end.inode) && (await doubtAbout(end))) return RELAYED;
    }
    return undefined;
  }
  return doubtAbout(accepted);
}
