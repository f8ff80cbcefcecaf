import { existsSync } from 'node:fs';
import { imageOfRuns } from '../../../../sandbox/container/image.ts';
import { nodeRuntime } from '../../../../sandbox/node-runtime.ts';
import { PROBES_PATH, TREE_PATH } from '../../../../sandbox/sandbox.ts';
import { languageMount } from '../../ask-probe.ts';
import type { Toolchain } from '../../toolchain.ts';
import { testCommand } from '../phpunit/command.ts';
import { detect } from './detect.ts';
import { installation } from './installation.ts';
import { readProject, SOURCE_FILE } from './project.ts';
import { phpRuntime, requirePhp } from './runtime.ts';

const PROGRAM = /(?:^|[\s;&|(/])php[\d.]*(?: +(?:-[cd] +\S+|-\S+))* +(?:\.\/)?([^\s;&|)"$]+)/g;

/** Composer does not start without certificates, even where it needs no network. */
const CERTIFICATES = {
  sources: ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'],
  target: `${PROBES_PATH}/certificates.pem`,
};

export const toolchain: Toolchain = {
  appliesTo: ({ entries }) =>
    entries.has('composer.json') || [...entries.keys()].some((path) => SOURCE_FILE.test(path)),
  detect: async (tree) => detect(await readProject(tree)),
  testCommand: async (command, tree) => testCommand(command, await readProject(tree)),
  installation: async (command, tree) => installation(command, await readProject(tree)),
  programsIn: (script) => Array.from(script.matchAll(PROGRAM), ([, path = '']) => path),
  describeRuntime: async () => `PHP ${requirePhp().version}`,

  async runtime(tree) {
    const { id = 'no php', mounts = [], path } = phpRuntime() ?? {};
    const { bin, vendor, manifest } = await readProject(tree);
    const source = manifest && !imageOfRuns() && CERTIFICATES.sources.find(existsSync);
    const { target } = CERTIFICATES;
    return {
      id,
      mounts: [...mounts, languageMount('php'), ...(source ? [{ source, target }] : [])],
      // The probe that calls a file starts in Node.js.
      path: [`${TREE_PATH}/${bin}`, path, nodeRuntime().path].filter(Boolean).join(':'),
      env: {
        COMPOSER_NO_INTERACTION: '1',
        XDEBUG_MODE: 'off',
        SLUICE_VENDOR: `${TREE_PATH}/${vendor}`,
        ...(source && { SSL_CERT_FILE: target }),
      },
    };
  },

  testGuard({ isConfined }) {
    const guard = `${languageMount('php').target}/probes/guard`;
    const folders = [...(phpRuntime()?.settingsFolders ?? []), guard, ...(isConfined ? [`${guard}/confined`] : [])];
    return { PHP_INI_SCAN_DIR: folders.join(':') };
  },
};
