// A STAND-IN for `docker` and `podman`, and neither of them. It accepts only the commands and options below, spelt as
// their manuals have them, and carries them out with bubblewrap. Its "image" is this machine's /usr and Node.js.
// As with a real engine, a container outlives the client that started it.
// Usage: node stand-in-engine.js ENGINE STATE_FOLDER ARGUMENT...
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse as parseCsv } from 'csv-parse/sync';

const [engine, state, command, ...args] = process.argv.slice(2);
const IMAGE_ID = `sha256:${'5'.repeat(64)}`;
const IMAGES = { 'stand-in': {}, 'with-volume': { Volumes: { '/data': {} } } };
const isSet = (name) => fs.existsSync(join(state, name));
const recordOf = (name) => join(state, `container-${name}`);

function fail(message) {
  console.error(`${engine}: ${message}`);
  process.exit(125);
}

const optionsOf = (type, names, more) => Object.fromEntries(names.split(' ').map((name) => [name, { type, ...more }]));
const RUN_OPTIONS = {
  ...optionsOf('boolean', 'rm interactive read-only no-healthcheck'),
  ...optionsOf('string', 'name label pull log-driver stop-timeout network hostname ulimit entrypoint user'),
  ...optionsOf('string', 'pids-limit memory memory-swap cpus security-opt cap-drop'),
  ...optionsOf('string', 'mount tmpfs', { multiple: true }),
  ...(engine === 'podman' && optionsOf('string', 'read-only-tmpfs http-proxy userns')),
};

function bind(option) {
  const fields = Object.fromEntries(parseCsv(option)[0].map((field) => field.split(/=(.*)/s)));
  const { type, source, target, readonly, ...unknown } = fields;
  if (type !== 'bind' || Object.keys(unknown).length > 0) fail(`invalid argument "${option}" for "--mount" flag`);
  if (!fs.existsSync(source)) fail(`bind source path does not exist: ${source}`);
  return { source, target, isReadOnly: 'readonly' in fields };
}

function tmpfs(option) {
  const [, target, size] = /^([^:]+):rw,exec,nosuid,nodev,size=(\d+),mode=1777$/.exec(option) ?? fail('invalid tmpfs');
  return ['--perms', '1777', '--size', size, '--tmpfs', target];
}

function imageFiles() {
  const shown = [
    '/usr',
    '/bin',
    '/lib',
    '/lib64',
    '/etc/alternatives',
    '/etc/ld.so.cache',
    '/etc/passwd',
    '/etc/hosts',
  ];
  const npm = join(dirname(process.execPath), '../lib/node_modules');
  return [
    ...[...shown, '/etc/php', '/etc/ssl/certs', '/etc/resolv.conf'].flatMap((path) => ['--ro-bind-try', path, path]),
    ...['--tmpfs', '/usr/local', '--ro-bind', process.execPath, '/usr/local/bin/node'],
    ...[
      '--ro-bind-try',
      npm,
      '/usr/local/lib/node_modules',
      '--ro-bind-try',
      join(npm, '../../include'),
      '/usr/local/include',
    ],
    ...['npm', 'npx'].flatMap((name) => [
      '--symlink',
      `../lib/node_modules/npm/bin/${name}-cli.js`,
      `/usr/local/bin/${name}`,
    ]),
    ...['--remount-ro', '/usr/local'],
  ];
}

/** The kernel's part: past the limit, the largest process is killed and counted. */
function killWhenOver(bytes, first, events) {
  const read = (path) => {
    try {
      return fs.readFileSync(path, 'latin1');
    } catch {
      return '';
    }
  };
  const family = (pid) => [pid, ...(read(`/proc/${pid}/task/${pid}/children`).match(/\d+/g) ?? []).flatMap(family)];
  const heldBy = (pid) => Number(/^Pss_Anon:\s+(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0) * 1024;
  return setInterval(() => {
    const sizes = family(first).map((pid) => ({ pid, held: heldBy(pid) }));
    if (sizes.reduce((sum, { held }) => sum + held, 0) <= bytes) return;
    fs.writeFileSync(events, 'oom_kill 1\n');
    kill(sizes.sort((a, b) => b.held - a.held)[0].pid);
  }, 50);
}

function kill(pid) {
  try {
    process.kill(Number(pid), 'SIGKILL');
  } catch {
    // It has ended.
  }
}

async function run() {
  const at = args.indexOf(IMAGE_ID);
  if (at < 0) fail('No such image');
  const { values: options } = parseArgs({ args: args.slice(0, at), options: RUN_OPTIONS });
  if (Number(options.cpus) && isSet('rootless')) fail('the requested cgroup controller `cpu` is not available');
  const name = options.name ?? `unnamed-${process.pid}`;
  const events = join(state, `events-${name}`);
  fs.writeFileSync(events, 'oom_kill 0\n');
  const [uid, gid] = options.user.split(':');
  const isRoot = process.getuid() === 0;
  const hasLimits = !isSet('ignores-limits');
  // Root becomes the user once inside. Anybody else is mapped to it, as by a rootless engine.
  const child = spawn(
    'bwrap',
    [
      ...['--unshare-pid', '--unshare-ipc', '--unshare-uts', '--as-pid-1', '--hostname', options.hostname],
      ...(isRoot ? ['--cap-add', 'ALL'] : ['--unshare-user', '--uid', uid, '--gid', gid]),
      ...{ none: ['--unshare-net'], host: [] }[options.network],
      ...['--perms', '755', '--dir', '/etc', '--perms', '755', '--dir', '/etc/ssl'],
      ...withFolders([
        ...imageFiles(),
        ...['--ro-bind', events, '/sys/fs/cgroup/memory.events', '--proc', '/proc', '--dev', '/dev'],
        ...(options.tmpfs ?? []).flatMap(tmpfs),
        ...(options.mount ?? [])
          .map(bind)
          .flatMap((each) => [each.isReadOnly ? '--ro-bind' : '--bind', each.source, each.target]),
      ]),
      ...['--remount-ro', '/dev', ...(options['read-only'] ? ['--remount-ro', '/'] : []), '--chdir', '/', '--'],
      ...(isRoot
        ? ['setpriv', '--reuid', uid, '--regid', gid, '--clear-groups', '--inh-caps=-all', '--ambient-caps=-all']
        : []),
      // In a user namespace of its own, the count of processes is the container's.
      ...[
        'unshare',
        '--map-current-user',
        'prlimit',
        ...(hasLimits ? [`--nproc=${options['pids-limit']}`] : []),
        '--core=0',
      ],
      ...[options.entrypoint, ...args.slice(at + 1)],
    ],
    { detached: true, env: { PATH: '/usr/bin:/bin', HTTPS_PROXY: 'private text' } },
  );
  fs.writeFileSync(recordOf(name), String(child.pid));
  if (options.interactive) process.stdin.pipe(child.stdin).on('error', () => {});
  else child.stdin.end();
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  const watch = hasLimits && killWhenOver(Number(options.memory), child.pid, events);
  const [code] = await once(child, 'close');
  clearInterval(watch);
  if (options.rm) for (const path of [recordOf(name), events]) fs.rmSync(path, { force: true });
  process.exitCode = code ?? 137;
  process.stdin.destroy();
}

/** An engine makes the folders above a mount so that anybody may enter them. */
function withFolders(options) {
  return options.flatMap((word, index) => {
    if (!/^--(ro-)?bind(-try)?$/.test(word)) return word;
    const parts = dirname(options[index + 2])
      .split('/')
      .filter(Boolean);
    return [...parts.flatMap((_, depth) => ['--dir', `/${parts.slice(0, depth + 1).join('/')}`]), word];
  });
}

fs.appendFileSync(join(state, 'calls'), `${JSON.stringify([command, ...args])}\n`);
if (isSet('down')) fail('Cannot connect to the Docker daemon. Is the docker daemon running?');
if (command === 'run') await run();
else if (command === 'info') {
  const cgroupControllers = ['memory', 'pids', ...(isSet('rootless') ? [] : ['cpu'])];
  const host = { security: { rootless: process.getuid() !== 0 || isSet('rootless') }, cgroupControllers };
  console.log(JSON.stringify(engine === 'podman' ? { host } : { SecurityOptions: [], CpuCfsQuota: true }));
} else if (command === 'image' && args[0] === 'inspect') {
  if (!IMAGES[args[1]]) fail(engine === 'podman' ? `${args[1]}: image not known` : `No such image: ${args[1]}`);
  console.log(JSON.stringify([{ Id: IMAGE_ID, Config: IMAGES[args[1]] }]));
} else if (command === 'ps') {
  for (const file of fs.readdirSync(state))
    if (file.startsWith('container-')) console.log(file.slice('container-'.length));
} else if (command === 'rm' && args[0] === '--force') {
  for (const record of args.slice(1).map(recordOf).filter(fs.existsSync)) {
    const pid = Number(fs.readFileSync(record, 'utf8'));
    if (pid > 0) kill(-pid);
    fs.rmSync(record, { force: true });
  }
} else fail(`unknown command: ${command}`);
