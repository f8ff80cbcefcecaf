import { dirname } from 'node:path';
import { shellWord } from '../../support/text.ts';
import { MB, MINIMAL_ENV, RESULTS_PATH, type RunSpec, SYSTEM_PATH } from '../sandbox.ts';
import { STATUS } from '../session.ts';
import { words } from './shell.ts';

/** A POSIX shell names only descriptors 0 to 9, which is what limits `collect` to three files. */
export const FD = { replies: 3, status: 4, script: 5, firstCollected: 6, seccomp: 9 };

/** The script that starts the command, and afterwards hands its files out, so the host opens no path of the run's. */
export function inside({ command, env, limits, removed = [], collect = [] }: RunSpec): string[] {
  const variables = Object.entries({ ...MINIMAL_ENV, ...env });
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
    // What failed to fork has ended, and left the others. A pattern counts them, since no program could start.
    `[ $code = 0 ] || { set -- /proc/[0-9]*/task/*; [ $# -lt ${limits.processes - 2} ] || echo ${STATUS.outOfProcesses} >&${FD.status}; }`,
    'kill -KILL -1 2>/dev/null',
    `[ $code = 0 ] || case $(stat -f -c ' %a %d ' /tmp) in *' 0 '*) echo ${STATUS.diskFull} >&${FD.status};; esac`,
    ...collect.map((name, index) => {
      const path = shellWord(`${RESULTS_PATH}/${name}`);
      return `[ ! -f ${path} ] || cat ${path} >&${FD.firstCollected + index}`;
    }),
    'exit $code',
  ];
}
