// Builds Sluice for npm. A global install from a folder or a git URL comes here without the build's own tools.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

// npm hands its options down, and these would turn the install below into another global one.
const INHERITED = /^npm_config_(global|location|prefix|allow_scripts|install_links|dry_run)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));

const here = process.cwd();
const isTemporary = here.includes('/_cacache/tmp/git-clone');

function npm(args) {
  // `npm pack --json` owns stdout.
  const { status } = spawnSync('npm', [...args, '--no-audit', '--no-fund'], { env, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * For `npm install --global git+…`, npm replaces the folder that it is about to fill by a link to its temporary clone,
 * which it then deletes. Meanwhile it would unpack the dependencies there, were it not for `bundleDependencies` in
 * package.json: a package that bundles anything is unpacked before them.
 */
function restoreInstallFolder() {
  const folder = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules/sluice');
  if (!existsSync(folder) || realpathSync(folder) !== here) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

if (!existsSync('node_modules/tsdown')) npm(['ci', '--include=dev', ...(isTemporary ? ['--ignore-scripts'] : [])]);
npm(['run', '--silent', 'build']);
if (isTemporary) restoreInstallFolder();
