import { FD } from '../bubblewrap/inside.ts';
import { START_SCRIPT, scratchFolders } from '../bubblewrap/view.ts';
import { RUN_USER } from '../run-user.ts';
import { bindsOf, type RunSpec, SYSTEM_PATH, startFolder } from '../sandbox.ts';
import { STATUS } from '../session.ts';
import { openPipes, PIPES_PATH, pipesOf } from './pipes.ts';

/** Where runsc finds the files of the run. */
export const ROOT = '/run-files';

/**
 * Without root, runsc can give files only to its user 0. So a run is that user, under the number that runs have, in a
 * namespace where it has no rights. gVisor's /dev cannot be mounted read-only, so it is given to somebody else first.
 */
const BECOME_RUN_USER = `chown 1:1 /dev && exec unshare --map-user=${RUN_USER} --map-group=${RUN_USER} /bin/sh -c "$0"`;

/** For `BECOME_RUN_USER` alone. */
const CAPABILITIES = ['CAP_CHOWN', 'CAP_SETFCAP'];

/** The `config.json` of an OCI bundle. */
export function bundleConfig(spec: RunSpec) {
  const writable = [
    ...Object.keys(scratchFolders(spec)),
    ...bindsOf(spec).flatMap(({ target, writable }) => (writable ? target : [])),
  ];
  const bind = (path: string) => ({
    type: 'bind',
    source: ROOT + path,
    destination: path,
    options: ['rbind', 'rw', 'nosuid', 'nodev'],
  });
  const script = [
    openPipes(pipesOf(spec), PIPES_PATH),
    `setsid /bin/sh ${START_SCRIPT}`,
    `echo ${STATUS.ended} $? >&${FD.status}`,
  ];
  return {
    ociVersion: '1.0.0',
    hostname: 'sluice',
    root: { path: ROOT, readonly: true },
    mounts: [...writable, PIPES_PATH].map(bind),
    process: {
      user: { uid: 0, gid: 0 },
      args: ['/bin/sh', '-c', BECOME_RUN_USER, script.join('\n')],
      capabilities: { bounding: CAPABILITIES, permitted: CAPABILITIES, effective: CAPABILITIES },
      noNewPrivileges: true,
      env: [`PATH=${SYSTEM_PATH}`],
      cwd: startFolder(spec),
    },
    linux: { namespaces: ['pid', 'ipc', 'uts', 'mount'].map((type) => ({ type })) },
  };
}
