import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfThere } from '../../../../support/files.ts';
import { parseJson } from '../../../../support/json.ts';
import { type Manifest, objectOr } from '../../json-manifest.ts';
import { HOME_PATH, type RegistryAccess } from '../../toolchain.ts';

/** Settings about reaching a registry. The others, such as `cache-dir`, are about the owner's machine. */
const REGISTRY_SETTING =
  /^(secure-http|disable-tls|git(hub|lab)-(domains|protocols?)|preferred-install|allow-plugins)$/;
const CREDENTIALS = /^(http-basic|bearer|git(hub|lab)-(oauth|token)|bitbucket-oauth|forgejo-token)$/;
const VARIABLE = /^COMPOSER_(AUTH|DISABLE_NETWORK|ROOT_VERSION|IPRESOLVE|IGNORE_PLATFORM_REQS?|PROCESS_TIMEOUT)$/;

const parsed = (json = ''): Manifest => objectOr(parseJson(json));

const secretsIn = (value: unknown): string[] =>
  typeof value === 'string'
    ? [value]
    : Object.entries(objectOr(value)).flatMap(([key, inner]) => (key === 'username' ? [] : secretsIn(inner)));

export async function registryAccess(owner: NodeJS.ProcessEnv): Promise<RegistryAccess> {
  const user = owner.HOME ?? homedir();
  const usual = [join(owner.XDG_CONFIG_HOME ?? join(user, '.config'), 'composer'), join(user, '.composer')];
  const home = owner.COMPOSER_HOME ?? usual.find(existsSync);
  const read = async (name: string) => parsed(home && (await readIfThere(join(home, name))));
  const [{ config, repositories }, auth] = await Promise.all([read('config.json'), read('auth.json')]);
  const settings = (wanted: RegExp) =>
    Object.fromEntries(Object.entries(objectOr(config)).filter(([key]) => wanted.test(key)));

  const credentials = { ...settings(CREDENTIALS), ...auth };
  const certificates = await readIfThere(owner.COMPOSER_CAFILE ?? String(objectOr(config).cafile ?? ''));
  const variables = Object.entries(owner).filter(([name, value]) => value && VARIABLE.test(name));
  return {
    env: { ...Object.fromEntries(variables), ...(certificates && { COMPOSER_CAFILE: `${HOME_PATH}/composer.pem` }) },
    files: {
      'config.json': JSON.stringify({ config: settings(REGISTRY_SETTING), repositories }),
      'auth.json': JSON.stringify(credentials),
      'composer.pem': certificates,
    },
    secrets: [credentials, parsed(owner.COMPOSER_AUTH)].flatMap(secretsIn),
  };
}
