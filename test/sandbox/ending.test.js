import { expect, test } from 'vitest';
import { endingAt, endingWhenIdle } from '../../src/sandbox/ending.ts';
import { run } from '../../src/sandbox/sandbox.ts';
import { testSandbox } from '../support/sandbox.js';

const limits = { timeMs: 200_000, memoryMb: 256, diskMb: 16, processes: 16, outputBytes: 1000 };
const spec = (script) => ({ command: ['sh', '-c', script], limits });

test('a run that only waits passes its time limit early, with what it has printed', async () => {
  const outcome = await run(endingWhenIdle(2000, await testSandbox()), spec('echo stuck; sleep 300'));
  expect(outcome).toEqual({ status: 'limit', limit: 'time', output: 'stuck\n' });
});

test('one that works goes on', async () => {
  const outcome = await run(endingWhenIdle(2000, await testSandbox()), spec('timeout 3 sh -c "while :; do :; done"'));
  expect(outcome).toMatchObject({ status: 'exited', code: 124 });
});

test('a run that is stopped from outside has no result, and no other starts', async () => {
  const stopper = new AbortController();
  const sandbox = endingAt(stopper.signal, await testSandbox());
  const running = run(sandbox, spec('sleep 300'));
  stopper.abort();
  expect((await running).status).toBe('sandbox_failed');
  expect(() => run(sandbox, spec('true'))).toThrow();
});
