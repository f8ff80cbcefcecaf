import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ChangedFile } from '../../../repo/change.ts';
import type { FileRules, SettingsChange } from '../file-rules.ts';
import { differingFields, type Manifest, objectOr, parseManifest } from '../json-manifest.ts';

const DESCRIBING_FIELD =
  /^(name|description|version|type|keywords|homepage|readme|time|license|authors|support|funding|suggest|abandoned|archive|bin|scripts-descriptions|_comment)$/;

/** The autoloader is written by the install, so its rules count with the dependencies. */
const INSTALLED_FIELD =
  /^(require|autoload)(-dev)?$|^(repositories|conflict|replace|provide|minimum-stability|prefer-stable|include-path)$/;
const INSTALL_SCRIPT = /^(pre|post)-/;

function whatIsAltered(old: Manifest, changed: Manifest): SettingsChange['alters'] {
  const fields = differingFields(old, changed).filter((field) => !DESCRIBING_FIELD.test(field));
  const within = (field: string) => differingFields(objectOr(old[field]), objectOr(changed[field]));
  const isInstalledOtherwise =
    fields.some((field) => INSTALLED_FIELD.test(field)) ||
    within('scripts').some((script) => INSTALL_SCRIPT.test(script)) ||
    within('config').some((setting) => /^(allow-plugins|platform|secure-http|disable-tls)$/.test(setting));
  if (isInstalledOtherwise) return 'dependencies';
  if (within('scripts').length > 0) return 'scripts';
  return fields.length > 0 ? 'settings' : 'nothing';
}

export function manifestChange({ path, before, after }: ChangedFile): SettingsChange {
  const name = posix.basename(path);
  const altering = (alters: SettingsChange['alters']) => ({ alters, forRuns: before });
  if (path.startsWith('vendor/')) return altering('dependencies');
  if (!name.startsWith('composer.')) return altering('settings');
  const [old, changed] = [parseManifest(before), parseManifest(after)];
  if (name === 'composer.lock') {
    const packages = (lock?: Manifest) => lock && [lock.packages, lock['packages-dev']];
    return altering(old && isDeepStrictEqual(packages(old), packages(changed)) ? 'nothing' : 'dependencies');
  }
  const alters = changed ? whatIsAltered(old ?? {}, changed) : 'scripts';
  return alters === 'nothing' ? { alters, forRuns: after } : altering(alters);
}

const TEST_NAME = /[a-z\d](Test|Cest)\.php$|[._-]tests?\.php$|^tests?([._-].*)?\.php$|\.phpt$/;

const SETTINGS_NAME = new RegExp(
  [
    '^composer\\.(json|lock)$',
    '^\\.?(phpunit|phpcs|psalm|phpmd)[\\w.-]*\\.xml(\\.dist)?$',
    '^phpstan[\\w.-]*\\.neon(\\.dist)?$',
    '^(\\.php[-_]cs([-_]fixer)?(\\.dist)?(\\.php)?|rector\\.php|ecs\\.php|pint\\.json|php\\.ini|\\.user\\.ini)$',
  ].join('|'),
);

export const files: FileRules = {
  isTest: (path) => TEST_NAME.test(posix.basename(path)),
  // A file under `vendor/` would take the place of the autoloader or of PHPUnit.
  isSettings: (path) => SETTINGS_NAME.test(posix.basename(path)) || path.startsWith('vendor/'),
  settingsChange: manifestChange,

  testPathLike(example, stem) {
    const { dir, name } = posix.parse(example);
    const words = stem.replace(/(?:^|[^A-Za-z\d]+)(\w?)/g, (_, letter: string) => letter.toUpperCase());
    const [prefix = '', suffix = ''] = [/^test[._-]/, /[._-]test$/].map((affix) => affix.exec(name)?.[0]);
    return posix.join(dir, `${prefix || suffix ? prefix + stem + suffix : `${words}Test`}.php`);
  },
};
