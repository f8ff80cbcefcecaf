import { realpathSync, statSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { shellWord } from '../../support/text.ts';
import { type Bind, RESULTS_PATH, type RunSpec, SYSTEM_PATH, TREE_PATH } from '../sandbox.ts';
import { type Host, RUN_USER } from './host.ts';
import { seccompFilter } from './seccomp.ts';

/** A POSIX shell names only descriptors 0 to 9, which is what limits `collect` to three files. */
export const FD = { replies: 3, status: 4, script: 5, firstCollected: 6, seccomp: 9 };

export const STATUS = { started: 'started', diskFull: 'disk-full' };

// Covered only in the launch's own mount namespace. Every Linux has it, and nothing that a run needs is under it.
const STAGE = '/sys';

const MB = 1024 * 1024;
const NETWORK_FILES = ['/etc/resolv.conf', '/etc/hosts', '/etc/ssl/certs', '/etc/pki/tls', '/etc/pki/ca-trust'];

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  /** To be written to `FD.script`. As an argument, any user of the machine could read its variables. */
  script: string;
}

/**
 * A launch has three parts. `unshare` makes a process namespace whose end is the end of every process in it.
 * A script stages the mounts while it still has the rights: a capped writable layer, which bubblewrap cannot
 * make, and folders under a home that the run's user cannot enter. bubblewrap then isolates the command.
 */
export function planLaunch(spec: RunSpec, host: Host): Launch {
  const { setpriv, unshare } = host.programs;
  const namespaces = [...(host.isRoot ? [] : ['--map-root-user']), '--pid', '--fork', '--kill-child', '--mount-proc'];
  const cwd = dirname(spec.layers?.[0] ?? '/');
  return {
    program: setpriv,
    args: ['--pdeathsig', 'KILL', unshare, ...namespaces, '/bin/sh', '-ec', `eval "$(cat <&${FD.script})"`],
    cwd,
    script: [...stage(spec, host, cwd), isolate(spec, host)].join('\n'),
  };
}

const words = (...parts: (string | number)[]): string => parts.map((part) => shellWord(String(part))).join(' ');

const writeFile = (path: string, lines: string[]): string => `${words('printf', '%s\\n', ...lines)} >${path}`;

const octal = (byte: number): string => `\\${byte.toString(8).padStart(3, '0')}`;

const fstabField = (text: string): string => text.replace(/[ \t\n\\]/g, (character) => octal(character.charCodeAt(0)));

const bindsOf = ({ mounts = [] }: RunSpec): Bind[] => mounts.filter((mount) => 'source' in mount);

function stage(spec: RunSpec, host: Host, cwd: string): string[] {
  const { bwrap, mount } = host.programs;
  const sources = [bwrap, ...bindsOf(spec).map(({ source }) => source)].map((path) => realpathSync(path));
  const points = sources.map((source, index) => ({
    source,
    point: `${STAGE}/${index}`,
    isFolder: statSync(source).isDirectory(),
  }));
  const fstab = points.map(({ source, point }) => `${fstabField(source)} ${point} none rbind`);
  if (spec.layers) {
    // Relative, because a colon or comma further up the path would end the option.
    const lower = spec.layers.map((layer) => fstabField(relative(cwd, layer))).join(':');
    fstab.push(
      `overlay ${STAGE}/tree overlay lowerdir=${lower},upperdir=${STAGE}/upper,workdir=${STAGE}/work,userxattr`,
    );
  }
  const writable = ['upper', 'work', 'tree', 'tmp', 'shm', 'results'].map((name) => `${STAGE}/${name}`);
  const size = `size=${spec.limits.diskMb * MB},nr_inodes=${1000 + spec.limits.diskMb * 200},mode=755`;

  return [
    // If the machine itself runs out of memory, the run goes first.
    'echo 1000 >/proc/self/oom_score_adj',
    'umask 022',
    words(mount, '-n', '-t', 'tmpfs', '-o', size, 'stage', STAGE),
    words('mkdir', '-m', '777', ...writable, ...points.flatMap(({ point, isFolder }) => (isFolder ? point : []))),
    ...points.flatMap(({ point, isFolder }) => (isFolder ? [] : `: >${point}`)),
    writeFile(`${STAGE}/fstab`, fstab),
    words(mount, '-n', '--no-canonicalize', '--all', '--fstab', `${STAGE}/fstab`),
    writeFile(`${STAGE}/hosts`, ['127.0.0.1 localhost sluice', '::1 localhost']),
    writeFile(`${STAGE}/passwd`, [`sluice:x:${RUN_USER}:${RUN_USER}::/tmp:/bin/sh`]),
    writeFile(`${STAGE}/run`, inside(spec)),
    `${words('printf', [...seccompFilter(host.architecture)].map(octal).join(''))} >${STAGE}/seccomp`,
  ];
}

function isolate(spec: RunSpec, host: Host): string {
  const dropRoot = [
    host.programs.setpriv,
    '--reuid',
    RUN_USER,
    '--regid',
    RUN_USER,
    '--clear-groups',
    '--pdeathsig',
    'KILL',
  ];
  const bind = ({ target, writable }: Bind, index: number) => [
    writable ? '--bind' : '--ro-bind',
    `${STAGE}/${index + 1}`,
    target,
  ];
  const hasTree = spec.layers || spec.mounts?.some(({ target }) => target === TREE_PATH);
  const command = words(
    ...(host.isRoot ? dropRoot : []),
    `${STAGE}/0`,
    ...[
      '--unshare-all',
      '--unshare-user',
      '--disable-userns',
      '--cap-drop',
      'ALL',
      '--die-with-parent',
      '--new-session',
    ],
    ...['--uid', RUN_USER, '--gid', RUN_USER, '--hostname', 'sluice', '--clearenv', '--seccomp', FD.seccomp],
    ...host.systemFolders,
    ...host.hiddenFolders.flatMap((folder) => ['--size', 4096, '--tmpfs', folder]),
    ...['--ro-bind', `${STAGE}/passwd`, '/etc/passwd', '--ro-bind', `${STAGE}/run`, '/run/start'],
    ...(spec.network
      ? ['--share-net', ...NETWORK_FILES.flatMap((path) => ['--ro-bind-try', path, path])]
      : ['--ro-bind', `${STAGE}/hosts`, '/etc/hosts']),
    ...['--proc', '/proc', '--dev', '/dev', '--bind', `${STAGE}/shm`, '/dev/shm', '--remount-ro', '/dev'],
    ...['--bind', `${STAGE}/tmp`, '/tmp', '--bind', `${STAGE}/results`, RESULTS_PATH],
    ...(spec.layers ? ['--bind', `${STAGE}/tree`, TREE_PATH] : []),
    ...bindsOf(spec).flatMap(bind),
    ...(spec.mounts ?? []).flatMap((mount) => ('link' in mount ? ['--symlink', mount.link, mount.target] : [])),
    ...host.hiddenFolders.flatMap((folder) => ['--remount-ro', folder]),
    ...['--chdir', hasTree ? TREE_PATH : '/tmp', '--remount-ro', '/', '--', '/bin/sh', '/run/start'],
  );
  return `cd /\nunset OLDPWD\nexec ${command} ${FD.script}<&- ${FD.seccomp}<${STAGE}/seccomp`;
}

/** The script that starts the command, and afterwards hands its files out, so the host opens no path of the run's. */
function inside({ command, env, limits, removed = [], collect = [] }: RunSpec): string[] {
  const variables = Object.entries({ PATH: SYSTEM_PATH, HOME: '/tmp', LANG: 'C.UTF-8', ...env });
  // The host watches the run's total memory. This cap on each process is for when the host is not looking.
  const dataBytes = Math.max(4 * limits.memoryMb, 8192) * MB;
  const closed = [FD.status, ...collect.map((_, index) => FD.firstCollected + index)].map((fd) => `${fd}>&-`).join(' ');
  const folders = [...new Set(removed.map((path) => dirname(path)))].filter((folder) => folder !== '.');
  return [
    `export PATH=${SYSTEM_PATH}`,
    'command -v prlimit >/dev/null || { echo "prlimit is not installed" >&2; exit 1; }',
    ...(removed.length > 0 ? [`${words('rm', '-rf', '--', ...removed)} || exit`] : []),
    ...(folders.length > 0 ? [`${words('rmdir', '-p', '--', ...folders)} 2>/dev/null`] : []),
    `echo ${STATUS.started} >&${FD.status} || exit`,
    `(prlimit=$(command -v prlimit); ${words('export', ...variables.map((pair) => pair.join('=')))}`,
    `exec "$prlimit" ${words(`--data=${dataBytes}`, `--nproc=${limits.processes}`, '--core=0', '--', ...command)}) ${closed}`,
    'code=$?',
    'kill -KILL -1 2>/dev/null',
    `[ $code = 0 ] || case $(stat -f -c ' %a %d ' /tmp) in *' 0 '*) echo ${STATUS.diskFull} >&${FD.status};; esac`,
    ...collect.map((name, index) => {
      const path = shellWord(`${RESULTS_PATH}/${name}`);
      return `[ ! -f ${path} ] || cat ${path} >&${FD.firstCollected + index}`;
    }),
    'exit $code',
  ];
}
