import { languageMount } from '../../ask-probe.ts';
import { HOME_PATH, type Installation } from '../../toolchain.ts';
import type { Project } from './project.ts';
import { registryAccess } from './registry-access.ts';
import { requirePhp } from './runtime.ts';

const NOTHING: Installation = {
  inputs: null,
  before: [],
  after: [],
  env: {},
  access: async () => ({ env: {}, files: {}, secrets: [] }),
  diagnose: () => ({}),
};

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
  else if (!project.manifest) return NOTHING;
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
