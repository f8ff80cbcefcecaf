import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { keyOf } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { chooseCores } from '../bubblewrap/cores.ts';
import { describeHost, type Host } from '../bubblewrap/host.ts';
import { type Isolation, launch } from '../bubblewrap/launch.ts';
import { entriesOf } from '../bubblewrap/memory.ts';
import { words, writeFile } from '../bubblewrap/shell.ts';
import { STAGE } from '../bubblewrap/stage.ts';
import { bwrapCommand, filesOfRun, systemFiles } from '../bubblewrap/view.ts';
import { findProgram } from '../find-program.ts';
import { giveToRunUser } from '../run-user.ts';
import type { RunSpec, Sandbox } from '../sandbox.ts';
import { supervise } from '../session.ts';
import { usageOf } from '../usage.ts';
import { bundleConfig, ROOT } from './bundle.ts';
import { memoryWatch } from './memory.ts';
import { PIPES_PATH, pipesOf, STAGED_PIPES, withPipes } from './pipes.ts';

const INSTALL = 'Install runsc from December 2022 or later. On Debian and Ubuntu: sudo apt-get install runsc';

export function requireRunsc(): string {
  const path = findProgram('runsc');
  if (path) return realpathSync(path);
  throw new SluiceError("The sandbox needs gVisor's runsc, which is not installed.", { mend: INSTALL });
}

/**
 * gVisor runs inside bubblewrap, which shows it the run's files and little else. It is therefore never root on the
 * machine, and a run that breaks out of it has neither the host's files nor its network.
 */
export function gvisor(privateFolders: string[]): Sandbox {
  const host = describeHost(privateFolders);
  const runsc = requireRunsc();
  const { size, mtimeMs } = statSync(runsc);
  return {
    id: `gvisor ${keyOf(size, mtimeMs)}`,
    mend: `${INSTALL}. Check too that other users may read Node.js.`,
    leastMemoryMb: 40,
    open: (spec) => supervise(launch(spec, host, isolation(spec, host, runsc)), spec),
    adopt: giveToRunUser,
  };
}

function isolation(spec: RunSpec, host: Host, runsc: string): Isolation {
  // Newer releases keep parts of themselves in a folder beside the program.
  const parts = Object.entries({ runsc, 'gvisor-bin': join(runsc, '../gvisor-bin') }).filter(([, path]) =>
    existsSync(path),
  );
  const command = words(
    ...bwrapCommand(spec, host, chooseCores(spec.cores)),
    // These are rights over bwrap's own namespaces only. runsc needs them to confine itself, and then drops them.
    ...['--uid', 0, '--gid', 0, '--cap-add', 'ALL', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...systemFiles(host),
    ...host.hiddenFolders.flatMap((folder) => ['--size', 4096, '--tmpfs', folder]),
    ...parts.flatMap(([name]) => ['--ro-bind', `${STAGE}/${name}`, `/${name}`]),
    ...['--ro-bind', `${STAGE}/config.json`, '/bundle/config.json'],
    ...['--tmpfs', ROOT, ...['proc', 'sys', 'dev'].flatMap((name) => ['--dir', `${ROOT}/${name}`])],
    ...filesOfRun(spec, host, ROOT),
    ...['--bind', STAGED_PIPES, ROOT + PIPES_PATH, '--chdir', '/bundle', '--', '/runsc', '--root=/state', '--rootless'],
    ...['--ignore-cgroups', `--network=${spec.network ? 'host' : 'none'}`, '--overlay2=none', '--host-fifo=open'],
    ...['--file-access-mounts=exclusive', 'run', 'sluice'],
  );
  return {
    script: [
      `: >${STAGE}/runsc; mkdir ${STAGE}/gvisor-bin`,
      ...parts.map(([name, path]) => words(host.programs.mount, '-n', '--bind', path, `${STAGE}/${name}`)),
      writeFile(`${STAGE}/config.json`, [JSON.stringify(bundleConfig(spec))]),
      ...withPipes(pipesOf(spec), command),
    ],
    reportsEnd: true,
    holdsMoreThan: memoryWatch(),
    // A thread of the run is no one thread of the host, and its system calls are gVisor's work.
    usages: (processes) => processes.flatMap((folder) => entriesOf(`${folder}/task`)).map(usageOf),
  };
}
