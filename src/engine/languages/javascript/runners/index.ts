import { ava } from './ava/index.ts';
import { jest } from './jest/index.ts';
import { mocha } from './mocha/index.ts';
import { nodeTest } from './node-test/index.ts';
import type { Runner } from './runner.ts';
import { tap } from './tap/index.ts';
import { tape } from './tape/index.ts';
import { vitest } from './vitest/index.ts';

/** By the package that brings each. */
export const RUNNERS = { vitest, jest, mocha, ava, tape, tap, node: nodeTest } satisfies Record<string, Runner>;
