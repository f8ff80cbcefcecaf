import { FD } from '../bubblewrap/inside.ts';
import { STAGE } from '../bubblewrap/stage.ts';
import type { RunSpec } from '../sandbox.ts';

export const STAGED_PIPES = `${STAGE}/pipes`;
export const PIPES_PATH = '/run/pipes';

/** runsc passes on only descriptors 0 to 2, so each of these goes through a named pipe. */
export const pipesOf = ({ collect = [] }: RunSpec): number[] => [
  FD.replies,
  FD.status,
  ...collect.map((_, index) => FD.firstCollected + index),
];

/** Points each descriptor at its pipe in `folder`. */
export const openPipes = (fds: number[], folder: string): string =>
  `exec ${fds.map((fd) => `${fd}>${folder}/${fd}`).join(' ')}`;

/** The script that runs `command`, and copies each pipe to its descriptor until the command has ended. */
export function withPipes(fds: number[], command: string): string[] {
  const closed = fds.map((fd) => `${fd}>&-`).join(' ');
  return [
    `mkdir ${STAGED_PIPES}`,
    `mkfifo -m 622 ${fds.map((fd) => `${STAGED_PIPES}/${fd}`).join(' ')}`,
    ...fds.map((fd) => `cat ${STAGED_PIPES}/${fd} >&${fd} 2>/dev/null ${closed} &`),
    // Held open from here, so that each copy ends even if the run never opens its pipe.
    openPipes(fds, STAGED_PIPES),
    `${command} ${closed} || :`,
    `exec ${closed}`,
    'wait',
  ];
}
