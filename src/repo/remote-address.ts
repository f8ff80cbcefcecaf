import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Repository } from './repository.ts';

const URL_FORM = /^[a-z][\w+.-]*:\/\/(?:[^/]*@)?(\[.*?\]|[^/:]*)(?::\d*)?(\/[^?#]*)?/i;
const SCP_FORM = /^(?:[^/]*@)?(\[.*?\]|[^/:]+):(.*)$/;

const withoutSuffix = (path: string) => path.replace(/(\.git)?\/*$/, '');
const isFolder = (address: string) => address.startsWith('/');

/** `host/path`, the same over SSH and HTTP and without any password; or a folder's full path. */
export async function addressOf(url: string, root: string): Promise<string> {
  const [, host, path = ''] = url.match(URL_FORM) ?? url.match(SCP_FORM) ?? ['', '', url];
  if (host) return `${host}/${withoutSuffix(path).replace(/^\/+/, '')}`.toLowerCase();
  const folder = resolve(root, path);
  return (await realpath(folder).catch(() => folder)).replace(/\/\.git$/, '');
}

/** The machine that holds a bare repository may name it as a folder, while the others reach it over SSH. */
export function isSameAddress(one: string, other: string): boolean {
  if (isFolder(one) === isFolder(other)) return one === other;
  const pathOf = (address: string) => withoutSuffix(address.slice(address.indexOf('/'))).toLowerCase();
  return pathOf(one) === pathOf(other);
}

/** The address of each remote, by its name. They are as written, before git applies `insteadOf`. */
export async function remoteAddresses(repo: Repository): Promise<Map<string, string>> {
  const { stdout } = await repo.git.attempt(['config', '-z', '--get-regexp', '^remote\\..*\\.url$']);
  const addresses = new Map<string, string>();
  for (const [, name = '', url = ''] of stdout.toString().matchAll(/remote\.([^\n]*)\.url\n([^\0]*)\0/g)) {
    if (!addresses.has(name)) addresses.set(name, await addressOf(url, repo.root));
  }
  return addresses;
}
