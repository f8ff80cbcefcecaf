import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

/** Where Sluice is installed, the same from the sources and from the build. */
export const PACKAGE_ROOT = dirname(require.resolve('sluice/package.json'));

const manifest = require('sluice/package.json') as { version: string; engines: { node: string } };

export const VERSION = manifest.version;

/** `engines` gives the least version of each major one, as in `^20.19 || >=22.12`. */
const leastNodes = manifest.engines.node.match(/\d+\.\d+/g) ?? [];

/** The one to which the running Node.js is held. */
export const LEAST_NODE_VERSION =
  leastNodes.find((least) => Number.parseInt(least, 10) >= Number.parseInt(process.versions.node, 10)) ??
  leastNodes.at(-1) ??
  '';
