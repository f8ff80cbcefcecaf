import { openSandbox } from '../../src/sandbox/index.ts';
import { once } from '../../src/support/once.ts';
import { newFolder } from './repos.js';

/** The real sandbox, self-tested once for each test file. */
export const testSandbox = once(() => openSandbox(newFolder()));
