import { posix } from 'node:path';
import type { FileRules } from '../file-rules.ts';
import { manifestChange } from './manifest-change.ts';

const TEST_NAME = /(^|[._-])(test|spec|tests|test-d|bench|cy)\.[cm]?[jt]sx?$|^test[._-].*\.[cm]?[jt]sx?$|\.snap$/;

const TOOLS =
  'ava|babel|biome|c8|eslint|jest|karma|knip|mocha|nyc|oxlint|playwright|prettier|size-limit|stylelint|swc|tap|vite|vitest|xo';

const SETTINGS_NAME = new RegExp(
  [
    '^(package|package-lock|npm-shrinkwrap)\\.json$',
    '^(yarn\\.lock|bun\\.lockb?|pnpm-(lock|workspace)\\.yaml|\\.pnpmfile\\.cjs|\\.npmrc|\\.yarnrc(\\.yml)?)$',
    `^\\.(${TOOLS})(rc|ignore|-config)?(\\..+)?$`,
    `^(${TOOLS})[\\w.-]*\\.(config|conf|workspace|setup)(\\.\\w+)+$`,
    '^([jt]sconfig([.-].+)?\\.json|biome\\.jsonc?|mocha\\.opts|\\.editorconfig)$',
  ].join('|'),
);

export const files: FileRules = {
  isTest: (path) => TEST_NAME.test(posix.basename(path)),
  isSettings: (path) => SETTINGS_NAME.test(posix.basename(path)),
  settingsChange: manifestChange,

  // Valid in every dialect, module system and runner's context, and hidden from the type checker.
  loadMarker: (notesPath, line) =>
    `\n// @ts-ignore\n;try { globalThis.process.getBuiltinModule('fs').appendFileSync('${notesPath}', '${line}\\n'); } catch (_) {}\n`,

  testPathLike(example, stem) {
    const { dir, name, ext } = posix.parse(example);
    const suffix = /[._-](test|spec)$/.exec(name)?.[0];
    // A lone `test.js` at the root is found by its name, which a second file cannot share.
    const prefix = /^test[._-]/.exec(name)?.[0] ?? (name === 'test' ? 'test-' : '');
    return posix.join(dir, suffix ? stem + suffix + ext : prefix + stem + ext);
  },
};
