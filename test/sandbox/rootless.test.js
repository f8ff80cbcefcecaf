// Against the stand-in in test/support, as a rootless Podman with the controllers that systemd delegates by default.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { container } from '../../src/sandbox/container/index.ts';
import { run } from '../../src/sandbox/sandbox.ts';
import { standIn } from '../support/back-ends.js';
import { writeFiles } from '../support/repos.js';

afterEach(() => vi.useRealTimers().unstubAllEnvs());

test("rootless Podman runs without the cpu controller, and its first copy of the image takes none of a run's time", async () => {
  const { state, env } = standIn('podman');
  writeFiles(state, { rootless: '' });
  const [program, copying, copied] = ['bin/podman', 'copying', 'copied'].map((name) => join(state, name));
  const copy = `case "$*" in *keep-id*) : >'${copying}'; until [ -e '${copied}' ]; do sleep 0.05; done;; esac\nexec`;
  writeFileSync(program, readFileSync(program, 'utf8').replace('exec', copy));
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const limits = { timeMs: 60_000, memoryMb: 256, diskMb: 1, processes: 64, outputBytes: 1000 };
  const outcome = container({ engine: 'podman', image: 'stand-in' }).then((sandbox) =>
    run(sandbox, { command: ['echo', 'ran'], limits }),
  );
  while (!existsSync(copying)) await Promise.race([sleep(20), outcome]);
  vi.advanceTimersByTime(300_000);
  writeFileSync(copied, '');
  expect(await outcome).toMatchObject({ stdout: 'ran\n' });
});
