// All of this runs against the stand-in in test/support, and no real engine.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readSettings } from '../../src/config/settings.ts';
import { chooseSandbox } from '../../src/sandbox/choice.ts';
import { openSandbox } from '../../src/sandbox/index.ts';
import { requireBinariesFor } from '../../src/sandbox/native-packages.ts';
import { run } from '../../src/sandbox/sandbox.ts';
import { standIn } from '../support/back-ends.js';
import { SLUICE, sluice } from '../support/cli.js';
import { makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { isRunning, LIMITS } from '../support/sandbox-conformance.js';
import { TEXT_PROJECT, TIDY_TEXT } from '../support/text-project.js';

afterEach(() => vi.unstubAllEnvs());

function open({ env }) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return openSandbox(newFolder());
}

const changedRepo = () => writeFiles(makeRepo(TEXT_PROJECT), { 'src/text.js': TIDY_TEXT });

test.each([
  [{}, 'bubblewrap'],
  [{ CONTRIB_RUNNER_LEVEL: 'L2' }, 'runsc'],
  [{ CONTRIB_RUNNER_LEVEL: 'L2', CONTRIB_RUNNER_IMAGE: 'node:22' }, 'docker'],
  [{ CONTRIB_RUNNER_LEVEL: 'L2', CONTRIB_RUNNER_ENGINE: 'podman', CONTRIB_RUNNER_IMAGE: 'node:22' }, 'podman'],
])('%o chooses %s', (env, engine) => expect(chooseSandbox(readSettings(env)).engine).toBe(engine));

test('an image must be named, and its name is never an option', () => {
  const env = { CONTRIB_RUNNER_LEVEL: 'L2', CONTRIB_RUNNER_ENGINE: 'docker' };
  expect(() => chooseSandbox(readSettings(env))).toThrow('CONTRIB_RUNNER_IMAGE is not set');
  expect(() => readSettings({ ...env, CONTRIB_RUNNER_IMAGE: '--privileged' })).toThrow('name of an image');
});

test.each([
  ['docker', 'absent', undefined, /does not have the image absent/, /docker pull absent/],
  ['podman', 'absent', undefined, /does not have the image absent/, /podman pull absent/],
  ['docker', 'with-volume', undefined, /volume \/data/, /without VOLUME/],
  ['docker', 'stand-in', 'down', /Cannot connect/, /Start the engine/],
  ['docker', 'stand-in', 'ignores-limits', /processes are capped/, /cgroups v2/],
])('%s with the image %s (%s) is refused, with the mend', async (name, image, fault, message, mend) => {
  const engine = standIn(name, image);
  if (fault) writeFiles(engine.state, { [fault]: '' });
  await expect(open(engine)).rejects.toMatchObject({
    origin: 'infra',
    message: expect.stringMatching(message),
    mend: expect.stringMatching(mend),
  });
});

test("an image of another kind needs its own binaries of Sluice's parsers", () => {
  const other = { name: 'other', arch: process.arch === 'x64' ? 'arm64' : 'x64', libc: 'musl' };
  expect(() => requireBinariesFor(other)).toThrow(
    expect.objectContaining({ mend: expect.stringMatching(/npm install .* @oxc-parser\/binding-linux-\w+-musl@\d/) }),
  );
});

test('a container is confined, its command line holds no secret, and a failing engine is no verdict', async () => {
  const engine = standIn('podman');
  const [overdue, others] = [`container-sluice-${Date.now() - 1}-a`, `container-sluice-${Date.now() + 1e7}-b`];
  writeFiles(engine.state, { [overdue]: '', [others]: '' });
  const sandbox = await open(engine);
  expect(engine.containers()).toEqual([others]);

  const spec = { command: ['sh', '-c', 'echo "$V" argument'], env: { V: 'variable' }, limits: LIMITS };
  expect((await run(sandbox, spec)).stdout).toBe('variable argument\n');
  const line = engine.calls().at(-1).join(' ');
  expect(line).not.toMatch(/variable|argument/);
  for (const option of [
    '--network none',
    '--read-only ',
    '--pids-limit 72',
    `--memory ${312 * 2 ** 20}`,
    '--cpus',
    '--security-opt no-new-privileges',
    '--cap-drop ALL',
    '--user 65534',
  ])
    expect(line).toContain(option);

  const session = sandbox.open({ command: ['sh', '-c', 'echo >&3; sleep 60'], limits: LIMITS });
  await new Promise((resolve) => session.replies.once('data', resolve));
  const name = engine.containers().find((each) => each !== others);
  spawn(join(engine.state, 'bin/podman'), ['rm', '--force', name.replace('container-', '')]);
  expect(await session.outcome).toMatchObject({ status: 'sandbox_failed' });

  writeFileSync(join(engine.state, 'down'), '');
  expect(await run(sandbox, spec)).toMatchObject({ status: 'sandbox_failed', mend: 'Start the engine.' });
});

test("check runs on the image's runtimes, on a system that says it is macOS", async () => {
  const { env, state } = standIn('docker');
  writeFiles(state, {
    'darwin.cjs':
      "if (/sluice\\.js$/.test(process.argv[1])) Object.defineProperty(process, 'platform', { value: 'darwin' });",
  });
  const onMac = {
    ...env,
    CONTRIB_RUNNER_LEVEL: '',
    CONTRIB_RUNNER_ENGINE: '',
    NODE_OPTIONS: `--require ${state}/darwin.cjs`,
  };
  const { json } = await sluice(['check', '--json', '--prepare', 'echo made >made'], {
    cwd: changedRepo(),
    env: onMac,
  });
  expect(json.verdict).toBe('passed');
  expect(json.gates.find(({ gate }) => gate === 'unit_tests').summary).toBe('3 of 3 tests pass');
});

test('a container ends when Sluice is killed, even if the run has frozen the relay', async () => {
  const engine = standIn('docker');
  const word = `97.${process.pid}4`;
  const cwd = writeFiles(changedRepo(), { '.git/slow.yaml': `test: kill -STOP -1; sleep ${word}\n` });
  const options = { cwd, stdio: 'ignore', env: { ...process.env, ...engine.env } };
  const child = spawn(process.execPath, [SLUICE, 'check', '--config', '.git/slow.yaml'], options);
  await expect.poll(() => isRunning(`sleep\0${word}`), { timeout: 120_000, interval: 300 }).toBe(true);
  child.kill('SIGKILL');
  await expect.poll(() => isRunning(word), { timeout: 30_000, interval: 300 }).toBe(false);
});
