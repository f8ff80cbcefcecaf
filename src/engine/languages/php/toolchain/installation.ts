import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfThere } from '../../../../support/files.ts';
import { parseJson } from '../../../../support/json.ts';
import { languageMount } from '../../ask-probe.ts';
import { NO_INSTALLATION } from '../../installation.ts';
import { type Manifest, objectOr } from '../../json-manifest.ts';
import { HOME_PATH, type Installation, type RegistryAccess } from '../../toolchain.ts';
import type { Project } from './project.ts';
import { requirePhp } from './runtime.ts';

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

const ONLY_COMPOSER = /^composer [\w -]+(\|\| composer [\w -]+)?$/;

const MENDS: [sign: RegExp, mend: string][] = [
  [/composer: not found/, 'Install Composer.'],
  [
    /missing from your system|requires? php .* does not satisfy/,
    'Install the version of PHP and the extensions that Composer names above.',
  ],
  [
    /curl error|could not be downloaded|Network disabled/i,
    'Composer cannot reach its registry. Sluice gives it your own config.json, auth.json and proxy variables.',
  ],
];

/** Composer reads only manifests, unless the project gives it scripts, patches or archives of its own. */
async function inputsOf(command: string, { tree, manifest }: Project): Promise<unknown> {
  const runsOwnCode = Object.keys(manifest?.scripts ?? {}).some((name) => /^(pre|post)-/.test(name));
  const readsTree = /"(patches[\w-]*|artifact|package|vcs|git)"/.test((await tree.readText('composer.json')) ?? '');
  if (runsOwnCode || readsTree || !ONLY_COMPOSER.test(command)) return tree.id;
  return [...tree.entries]
    .filter(([path]) => /(^|\/)composer\.(json|lock)$/.test(path))
    .map(([path, { oid }]) => [path, oid]);
}

export async function installation(command: string, project: Project): Promise<Installation> {
  const usesComposer = /\bcomposer\b/.test(command);
  if (usesComposer) requirePhp();
  else if (!project.manifest) return NO_INSTALLATION;
  return {
    inputs: usesComposer ? await inputsOf(command, project) : await inputsOf('composer install', project),
    before: [],
    after: [
      `[ ! -f "$SLUICE_VENDOR/autoload.php" ] || php ${languageMount('php').target}/probes/guard/after-install.php`,
    ],
    env: { COMPOSER_HOME: HOME_PATH, COMPOSER_NO_AUDIT: '1' },
    access: registryAccess,
    diagnose(output) {
      const mend = MENDS.find(([sign]) => sign.test(output))?.[1];
      return mend ? { mend } : {};
    },
  };
}
