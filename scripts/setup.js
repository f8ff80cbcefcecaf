// Makes a checkout ready to run. It says nothing when all is there, and never writes to stdout.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { probeEntries } from './probes.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const say = (text) => process.stderr.write(`setup: ${text}\n`);
const onPath = (name) => (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, name)));

function stop(text) {
  say(text);
  process.exit(2);
}

function succeeds(command) {
  say(command);
  return spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status === 0;
}

function mustRun(command) {
  if (!succeeds(command)) stop(`\`${command}\` failed. Its output is above.`);
}

function checkNode() {
  const leastOfEach = readJson('package.json').engines.node.match(/\d+\.\d+/g);
  const major = Number.parseInt(process.versions.node, 10);
  const least = leastOfEach.find((version) => Number.parseInt(version, 10) >= major) ?? leastOfEach.at(-1);
  if (process.versions.node.localeCompare(least, 'en', { numeric: true }) >= 0) return;
  stop(`Sluice needs Node.js ${least} or later, and this is ${process.versions.node}. Install a newer one.`);
}

/** By content and not by date: a checkout touches the lockfile, and an install takes a minute. */
function dependenciesMatchLockfile() {
  if (!existsSync('node_modules/.package-lock.json')) return false;
  const installed = readJson('node_modules/.package-lock.json').packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

/** False after an install without scripts, or under another version of Node.js. */
function sqliteLoads() {
  try {
    const Database = createRequire(import.meta.url)('better-sqlite3');
    new Database(':memory:').close();
    return true;
  } catch {
    return false;
  }
}

function newestIn(path) {
  const stats = statSync(path);
  const inside = stats.isDirectory() ? readdirSync(path).map((name) => newestIn(join(path, name))) : [];
  return Math.max(stats.mtimeMs, ...inside);
}

function buildIsCurrent() {
  const outputs = ['dist/sluice.js', ...probeEntries().map(({ name }) => `dist/probes/${name}.cjs`)];
  const editedAt = Math.max(...['src', 'probes', 'tsdown.config.js', 'package-lock.json'].map(newestIn));
  return outputs.every((path) => existsSync(path) && statSync(path).mtimeMs >= editedAt);
}

function installBubblewrap() {
  const commands = readJson('src/sandbox/bubblewrap/install-commands.json');
  const manager = Object.keys(commands).find(onPath);
  if (!manager) stop('The sandbox needs bubblewrap 0.8 or later. Install it, and run this again.');

  const isRoot = process.geteuid() === 0;
  if (isRoot || spawnSync('sudo', ['-n', 'true']).status === 0) {
    const asRoot = (command) => succeeds(isRoot ? command : `sudo -n ${command}`);
    // A fresh image has no package lists.
    if (asRoot(commands[manager]) || (manager === 'apt-get' && asRoot('apt-get update') && asRoot(commands[manager]))) {
      return;
    }
  }
  stop(`The sandbox needs bubblewrap. Run: ${isRoot ? '' : 'sudo '}${commands[manager]}`);
}

checkNode();
if (!dependenciesMatchLockfile()) mustRun('npm ci --include=dev --no-audit --no-fund');
if (!sqliteLoads()) mustRun('npm rebuild better-sqlite3 --ignore-scripts=false');
if (!buildIsCurrent()) mustRun('npm run --silent build');
if (process.platform === 'linux' && !onPath('bwrap')) installBubblewrap();
