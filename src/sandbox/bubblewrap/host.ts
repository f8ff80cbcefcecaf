import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { SluiceError } from '../../support/errors.ts';
import { findProgram } from '../find-program.ts';
import { isRoot } from '../run-user.ts';
import INSTALL_COMMANDS from './install-commands.json' with { type: 'json' };
import { type Architecture, isSupportedArchitecture } from './seccomp.ts';

/** What a launch needs to know about this machine. */
export interface Host {
  isRoot: boolean;
  architecture: Architecture;
  programs: Record<'bwrap' | 'setpriv' | 'unshare' | 'mount', string>;
  /** The system's programs and libraries. */
  systemFolders: { path: string; link?: string }[];
  /** Folders among those that hold people's files and not programs. */
  hiddenFolders: string[];
}

function requireProgram(name: string): string {
  const path = findProgram(name);
  if (path) return path;
  if (name !== 'bwrap') throw new SluiceError(`The sandbox needs ${name}.`, { mend: 'Install util-linux.' });
  const install = Object.entries(INSTALL_COMMANDS).find(([manager]) => findProgram(manager))?.[1];
  throw new SluiceError('The sandbox needs bubblewrap, which is not installed.', {
    mend: install ? `Run: sudo ${install}` : 'Install bubblewrap 0.8 or later.',
  });
}

function systemFolders(): Host['systemFolders'] {
  const present = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'].filter(
    existsSync,
  );
  return present.map((path) => (lstatSync(path).isSymbolicLink() ? { path, link: readlinkSync(path) } : { path }));
}

function hiddenFolders(privateFolders: string[]): string[] {
  const folders = ['/usr/src', '/usr/local/src', '/usr/etc', '/usr/local/etc', '/usr/local/var', ...privateFolders]
    .filter(existsSync)
    .map((folder) => realpathSync(folder))
    .filter((folder) => folder.startsWith('/usr/'));
  return [...new Set(folders)].filter((folder) => !folders.some((other) => folder.startsWith(`${other}/`)));
}

export function describeHost(privateFolders: string[]): Host {
  const { platform, arch } = process;
  if (platform !== 'linux' || !isSupportedArchitecture(arch)) {
    throw new SluiceError(`This sandbox needs Linux on x64 or arm64, and this is ${platform} on ${arch}.`, {
      mend: 'Use containers, with CONTRIB_RUNNER_LEVEL=L2 and CONTRIB_RUNNER_ENGINE=docker, or a Linux virtual machine.',
    });
  }
  return {
    isRoot: isRoot(),
    architecture: arch,
    programs: {
      bwrap: requireProgram('bwrap'),
      setpriv: requireProgram('setpriv'),
      unshare: requireProgram('unshare'),
      mount: requireProgram('mount'),
    },
    systemFolders: systemFolders(),
    hiddenFolders: hiddenFolders(privateFolders),
  };
}
