// A worker runs many files. Each starts with new copies of Sluice's modules and of the tests' own, and with no stubs.
import { vi } from 'vitest';

vi.resetModules();
// Vitest has no public way to forget another file's `vi.mock`.
globalThis.__vitest_mocker__.reset();
vi.unstubAllEnvs();
vi.unstubAllGlobals();
vi.useRealTimers();
