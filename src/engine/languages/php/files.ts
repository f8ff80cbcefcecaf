import { posix } from 'node:path';
import type { FileRules } from '../file-rules.ts';
import { manifestChange } from './manifest-change.ts';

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
