import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfThere } from '../../../../support/files.ts';
import { HOME_PATH, type RegistryAccess } from '../../toolchain.ts';

/** Settings about reaching a registry. The others, such as `prefix` and `cache`, are about the owner's machine. */
const REGISTRY_KEY =
  /^(\/\/.*|(@.*:)?registry|_auth(token)?|_password|username|always-auth|ca(\[\]|file)?|cert|key|strict-ssl|(https?-)?proxy|no-?proxy|fetch-.*|maxsockets|replace-registry-host|ignore-scripts|before|min-release-age|disturl|.*[-_](mirror|binary[-_](host|site)))$/i;
const FILE_KEY = /(^|:)(ca|cert|key)file$/i;
const SECRET_KEY = /(^|:)(_auth(token)?|_password|key)$/i;
const YARN_VARIABLE = /^YARN_(REGISTRY|NPM_(REGISTRY_SERVER|AUTH_TOKEN|AUTH_IDENT|ALWAYS_AUTH)|HTTPS?_PROXY)$/;

export async function registryAccess(owner: NodeJS.ProcessEnv, isYarnBerry: boolean): Promise<RegistryAccess> {
  const access: RegistryAccess = { env: {}, files: {}, secrets: [] };
  const home = owner.HOME ?? homedir();
  const variables = new Map(
    Object.entries(owner).flatMap(([name, value]) => {
      const key = /^npm_config_(.+)/i.exec(name)?.[1];
      return key && value
        ? [[key.startsWith('//') ? key : key.replace(/(?!^)_/g, '-').toLowerCase(), value] as const]
        : [];
    }),
  );
  const expanded = (text: string) =>
    text.replace(/\$\{(\w+)(?:\?|:?-([^}]*))?\}/g, (_, name, fallback = '') => owner[name] ?? fallback);

  async function carried(key: string, value: string): Promise<string> {
    if (SECRET_KEY.test(key)) access.secrets.push(value, ...(/_auth$|_password$/.test(key) ? decoded(value) : []));
    if (!FILE_KEY.test(key)) return value;
    const name = `.registry-file-${Object.keys(access.files).length}`;
    access.files[name] = await readIfThere(value.replace(/^~(?=\/)/, home));
    if (/keyfile$/i.test(key)) access.secrets.push(...(access.files[name].match(/^[\w+/]{40,}/gm) ?? []));
    return `${HOME_PATH}/${name}`;
  }

  const user = settingsIn(expanded(await readIfThere(variables.get('userconfig') ?? join(home, '.npmrc'))));
  const prefix =
    variables.get('prefix') ?? new Map(user).get('prefix') ?? join(await realpath(process.execPath), '../..');
  const global = settingsIn(expanded(await readIfThere(variables.get('globalconfig') ?? join(prefix, 'etc/npmrc'))));
  const lines: string[] = [];
  for (const [key, value] of [...global, ...user]) {
    if (REGISTRY_KEY.test(key)) lines.push(`${key}=${JSON.stringify(await carried(key, value))}`);
  }
  for (const [key, value] of variables) {
    if (!REGISTRY_KEY.test(key)) continue;
    // A shell cannot export a name such as `//host/:_authToken`.
    if (/^[\w-]+$/.test(key)) access.env[`npm_config_${key.replaceAll('-', '_')}`] = await carried(key, value);
    else lines.push(`${key}=${JSON.stringify(await carried(key, value))}`);
  }
  access.files['.npmrc'] = `${lines.join('\n')}\n`;

  for (const [name, value] of Object.entries(owner)) if (value && YARN_VARIABLE.test(name)) access.env[name] = value;
  const classic = await readIfThere(join(home, '.yarnrc'));
  access.files['.yarnrc'] = classic.match(/^"?((@.*:)?registry|(https-)?proxy|strict-ssl)\b.*/gm)?.join('\n') ?? '';
  if (isYarnBerry) {
    const own = expanded(await readIfThere(join(home, '.yarnrc.yml')));
    const registry = variables.get('registry') ?? new Map([...global, ...user]).get('registry');
    const inherited =
      registry && !/^npmRegistryServer:/m.test(own) ? `npmRegistryServer: ${JSON.stringify(registry)}\n` : '';
    // Yarn reads the home folder's file under this name only, and refuses variables of Yarn 1.
    access.files['.yarnrc.yml'] = inherited + own.replace(/^(yarnPath|globalFolder|cacheFolder):.*/gm, '');
    access.secrets.push(
      ...[...own.matchAll(/npmAuth(?:Token|Ident): *["']?([^\s"']+)/g)].map(([, secret = '']) => secret),
    );
    delete access.env.YARN_REGISTRY;
  }
  return access;
}

function settingsIn(npmrc: string): [string, string][] {
  return [...npmrc.matchAll(/^[ \t\uFEFF]*([^;#\s=][^=\n]*?) *= *(.*?)\s*$/gm)].map(([, key = '', value = '']) => [
    key,
    /^(["']).*\1$/.test(value) ? value.slice(1, -1).replaceAll('\\n', '\n') : value.replace(/\s+[;#].*/, ''),
  ]);
}

/** npm keeps a password, or `user:password`, in base64. */
function decoded(value: string): string[] {
  const text = Buffer.from(value, 'base64').toString();
  return [text.slice(text.indexOf(':') + 1)];
}
