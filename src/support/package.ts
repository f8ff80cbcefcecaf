import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

/** Where Sluice is installed, the same from the sources and from the build. */
export const PACKAGE_ROOT = dirname(require.resolve('sluice/package.json'));

const manifest = require('sluice/package.json') as { version: string; engines: { node: string } };

export const VERSION = manifest.version;

export const LEAST_NODE_VERSION = manifest.engines.node.replace('>=', '');
