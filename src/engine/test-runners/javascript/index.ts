import { ava } from './ava.ts';
import { jest } from './jest.ts';
import { mocha } from './mocha.ts';
import { nodeTest } from './node-test.ts';
import type { Runner } from './runner.ts';
import { tap } from './tap.ts';
import { tape } from './tape.ts';
import { vitest } from './vitest.ts';

/** By the package that brings each. */
export const RUNNERS = { vitest, jest, mocha, ava, tape, tap, node: nodeTest } satisfies Record<string, Runner>;
