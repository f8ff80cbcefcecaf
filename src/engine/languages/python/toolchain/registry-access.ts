import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfThere } from '../../../../support/files.ts';
import { HOME_PATH, type RegistryAccess } from '../../toolchain.ts';
import { parseIni } from './settings-files.ts';

/** Those that say where packages come from. Others, such as `user` or `target`, would misplace the install. */
const WANTED =
  /^PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|(CLIENT_)?CERT|PROXY|(DEFAULT_)?TIMEOUT|RETRIES)$|^UV_(\w*INDEX\w*|NATIVE_TLS)$|^POETRY_(HTTP_BASIC|REPOSITORIES)_/;

/** The owner's pip settings, as variables. */
async function pipSettings(owner: NodeJS.ProcessEnv, home: string): Promise<Record<string, string>> {
  const folders = [
    '/etc/xdg/pip',
    '/etc',
    join(home, '.pip'),
    join(owner.XDG_CONFIG_HOME ?? join(home, '.config'), 'pip'),
  ];
  const texts = await Promise.all(
    [...folders.map((folder) => join(folder, 'pip.conf')), owner.PIP_CONFIG_FILE].map(readIfThere),
  );
  const inFiles = texts
    .map(parseIni)
    .flatMap(({ global, install }) => Object.entries({ ...global, ...install }))
    .map(([name, value]) => [`PIP_${name.toUpperCase().replaceAll('-', '_')}`, value.trim().replace(/\s+/g, ' ')]);
  return Object.fromEntries(
    [...inFiles, ...Object.entries(owner)].filter(([name = '', value]) => value && WANTED.test(name)),
  );
}

export async function registryAccess(owner: NodeJS.ProcessEnv): Promise<RegistryAccess> {
  const home = owner.HOME ?? homedir();
  const env = await pipSettings(owner, home);
  const files: RegistryAccess['files'] = {};
  for (const name of ['PIP_CERT', 'PIP_CLIENT_CERT'].filter((each) => env[each])) {
    files[`.${name}.pem`] = await readIfThere(env[name]);
    env[name] = `${HOME_PATH}/.${name}.pem`;
  }

  // Of the owner's logins, only those for the registries that the settings name.
  const hosts = Object.values(env).flatMap((value) =>
    value.split(' ').flatMap((url) => URL.parse(url)?.hostname || []),
  );
  const netrc = hosts.length > 0 ? await readIfThere(owner.NETRC ?? join(home, '.netrc')) : '';
  const logins = netrc
    .split(/(?<!\S)(?=(?:machine|default)\s)/)
    .filter((entry) => hosts.includes(/^machine\s+(\S+)/.exec(entry)?.[1] ?? ''));
  if (logins.length > 0) files['.netrc'] = logins.join('\n');
  const passwords = logins.flatMap((entry) => /\bpassword\s+(\S+)/.exec(entry)?.[1] ?? []);
  return {
    env,
    files,
    secrets: [...passwords, ...(files['.PIP_CLIENT_CERT.pem'] ? [files['.PIP_CLIENT_CERT.pem']] : [])],
  };
}
