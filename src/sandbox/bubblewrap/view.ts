import { RUN_USER } from '../run-user.ts';
import { bindsOf, RESULTS_PATH, type RunSpec, TREE_PATH } from '../sandbox.ts';
import type { Cores } from './cores.ts';
import type { Host } from './host.ts';
import type { Word } from './shell.ts';
import { STAGE } from './stage.ts';

export const START_SCRIPT = '/run/start';

const NETWORK_FILES = ['/etc/resolv.conf', '/etc/hosts', '/etc/ssl/certs', '/etc/pki/tls', '/etc/pki/ca-trust'];

/** Starts the staged bwrap, never as root, in namespaces of its own. */
export function bwrapCommand({ network }: RunSpec, host: Host, cores: Cores | undefined): Word[] {
  const dropRoot = ['--reuid', RUN_USER, '--regid', RUN_USER, '--clear-groups', '--pdeathsig', 'KILL'];
  return [
    ...(cores ? ['taskset', '--cpu-list', cores.chosen.join(',')] : []),
    ...(host.isRoot ? [host.programs.setpriv, ...dropRoot] : []),
    ...[`${STAGE}/0`, '--unshare-all', '--unshare-user', ...(network ? ['--share-net'] : [])],
    ...['--die-with-parent', '--new-session', '--hostname', 'sluice', '--clearenv'],
  ];
}

export const systemFiles = (host: Host, root = ''): Word[] =>
  host.systemFolders.flatMap(({ path, link }) => [link ? '--symlink' : '--ro-bind', link ?? path, root + path]);

/** The staged folders that a run may write, by where it has them. They share its cap on disk. */
export const scratchFolders = ({ layers }: RunSpec): Record<string, string> => ({
  '/dev/shm': `${STAGE}/shm`,
  '/tmp': `${STAGE}/tmp`,
  [RESULTS_PATH]: `${STAGE}/results`,
  ...(layers && { [TREE_PATH]: `${STAGE}/tree` }),
});

/** Arguments to bwrap that put all the files of a run under `root`. */
export function filesOfRun(spec: RunSpec, host: Host, root = ''): Word[] {
  return [
    ...systemFiles(host, root),
    ...host.hiddenFolders.flatMap((folder) => ['--size', 4096, '--tmpfs', root + folder]),
    ...['--ro-bind', `${STAGE}/passwd`, `${root}/etc/passwd`, '--ro-bind', `${STAGE}/run`, root + START_SCRIPT],
    ...(spec.network
      ? NETWORK_FILES.flatMap((path) => ['--ro-bind-try', path, root + path])
      : ['--ro-bind', `${STAGE}/hosts`, `${root}/etc/hosts`]),
    ...Object.entries(scratchFolders(spec)).flatMap(([target, source]) => ['--bind', source, root + target]),
    ...bindsOf(spec).flatMap(({ target, writable }, index) => [
      writable ? '--bind' : '--ro-bind',
      `${STAGE}/${index + 1}`,
      root + target,
    ]),
    ...(spec.mounts ?? []).flatMap((mount) => ('link' in mount ? ['--symlink', mount.link, root + mount.target] : [])),
    ...host.hiddenFolders.flatMap((folder) => ['--remount-ro', root + folder]),
  ];
}
