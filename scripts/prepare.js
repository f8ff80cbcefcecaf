// Builds Sluice for npm. A global install from a folder or a git URL comes here without the build's own tools.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';

// npm hands its options down, and these would turn the installs below into more global ones.
const INHERITED = /^npm_config_(global|location|prefix|allow_scripts|install_links|dry_run)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));

const here = process.cwd();
const isTemporary = basename(here).startsWith('git-clone');

function npm(args, cwd) {
  // `npm pack --json` owns stdout.
  const { status } = spawnSync('npm', [...args, '--no-audit', '--no-fund'], { env, cwd, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** For `npm install --global git+…`, npm links the package to its temporary clone, and then deletes that. */
function replaceDoomedLink() {
  const installed = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules/sluice');
  if (!existsSync(installed) || !lstatSync(installed).isSymbolicLink() || realpathSync(installed) !== here) return;
  rmSync(installed);
  for (const name of ['package.json', 'package-lock.json', 'dist'])
    cpSync(name, join(installed, name), { recursive: true });
  npm(['ci', '--omit=dev', '--ignore-scripts'], installed);
}

if (!existsSync('node_modules/tsdown')) npm(['ci', '--include=dev', ...(isTemporary ? ['--ignore-scripts'] : [])]);
npm(['run', '--silent', 'build']);
if (isTemporary) replaceDoomedLink();
