import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { nodeRuntime } from '../../src/sandbox/node-runtime.ts';
import { openProbe } from '../../src/sandbox/probe.ts';
import { run } from '../../src/sandbox/sandbox.ts';
import { newFolder, writeFiles } from './repos.js';

export const LIMITS = { timeMs: 30_000, memoryMb: 256, diskMb: 8, processes: 64, outputBytes: 100_000 };

/** Whether any process of this machine has `word` in its command line. */
export function isRunning(word) {
  return execFileSync('sh', ['-c', 'cat /proc/[0-9]*/cmdline 2>/dev/null; true'], { maxBuffer: 64 << 20 }).includes(
    word,
  );
}

/** What every back end must hold. Each test aims only at files and listeners that it sets up itself. */
export function sandboxConformance(openBackEnd) {
  let sandbox;
  beforeAll(async () => {
    sandbox = await openBackEnd();
  });

  const start = (command, { limits, env, ...spec } = {}) => {
    const { mounts, path } = nodeRuntime();
    return run(sandbox, { command, mounts, env: { PATH: path, ...env }, limits: { ...LIMITS, ...limits }, ...spec });
  };
  const shell = (script, spec) => start(['sh', '-c', script], spec);
  const node = (script, spec) => start(['node', '-e', script], spec);
  const layer = async (files) => {
    const folder = writeFiles(newFolder(), files);
    await sandbox.adopt(folder);
    return folder;
  };
  const listen = async (...address) => {
    const server = createServer((socket) => socket.end());
    await new Promise((resolve) => server.listen(...address, resolve));
    onTestFinished(() => server.close());
    return server.address();
  };
  const connect = (...address) =>
    `require('net').connect(...${JSON.stringify(address)}).on('connect', () => console.log('reached')).on('error', (e) => console.log(e.code))`;

  test('gives the exit code and output, and keeps arguments and variables as text', async () => {
    const text = `a 'b' "c" $(echo d) \`e\` \\ \n %s`;
    const outcome = await start(['sh', '-c', 'printf "%s|%s" "$1" "$V"; echo oops >&2; exit 7', 'sh', text], {
      env: { V: text },
    });
    expect(outcome).toMatchObject({ status: 'exited', code: 7, stdout: `${text}|${text}` });
    expect(outcome.output).toContain('oops');
  });

  test('a command that fails or does not exist is not a failure of the sandbox', async () => {
    expect(await start(['no-such-program'])).toMatchObject({ status: 'exited', code: 127 });
    expect(await shell('kill -SEGV $$')).toMatchObject({ status: 'exited', code: 139 });
  });

  test('cannot read a file outside, directly or through a link in its tree', async () => {
    const planted = join(writeFiles(newFolder(), { planted: 'private text' }), 'planted');
    const tree = await layer({});
    symlinkSync(planted, join(tree, 'link'));
    const { output } = await shell(`cat ${planted} link`, { layers: [tree] });
    expect(output).not.toContain('private text');
    expect(output.match(/No such file/g)).toHaveLength(2);
  });

  test('has no variable of the host, in any process that it can see', async () => {
    process.env.PLANTED_VARIABLE = 'private text';
    onTestFinished(() => delete process.env.PLANTED_VARIABLE);
    const { output } = await shell('env; cat /proc/[0-9]*/environ');
    expect(output).toContain('HOME=/tmp');
    expect(output).not.toContain('private text');
  });

  test('reaches no listener of the host, unless it is given the network', async () => {
    const { port } = await listen(0, '127.0.0.1');
    const abstract = `\0sluice-test-${process.pid}`;
    await listen(abstract);
    expect((await node(connect(port, '127.0.0.1'))).stdout).toBe('ECONNREFUSED\n');
    expect((await node(connect(abstract))).stdout).toBe('ECONNREFUSED\n');
    expect((await node(connect(port, '127.0.0.1'), { network: true })).stdout).toBe('reached\n');
  });

  test('can serve itself on localhost', async () => {
    const script = `require('net').createServer((s) => s.end()).listen(4000, 'localhost', () => ${connect(4000, 'localhost')}).unref()`;
    expect((await node(script)).stdout).toBe('reached\n');
  });

  test('is an unprivileged user with no capabilities, who has a name', async () => {
    const { stdout } = await shell('id -u; id -un; grep -E "CapEff|NoNewPrivs" /proc/self/status');
    // gVisor has no line for NoNewPrivs.
    expect(stdout).toMatch(/^65534\n[a-z]+\nCapEff:\t0{16}\n(NoNewPrivs:\t1\n)?$/);
  });

  test('stacks layers, and discards what it writes', async () => {
    const layers = [await layer({ a: 'top' }), await layer({ a: 'bottom', 'sub/b': 'b', 'old/c': 'c' })];
    const script = 'cat a; echo more >>sub/b && rm a && mkdir new && ls';
    expect((await shell(script, { layers, removed: ['old/c'] })).output).toBe('topnew\nsub\n');
    expect((await shell(script, { layers })).output).toBe('topnew\nold\nsub\n');
    expect(readFileSync(join(layers[1], 'sub/b'), 'utf8')).toBe('b');
    expect(readdirSync(layers[0])).toEqual(['a']);
  });

  test('lets a file hide a folder and a folder a link, and keeps links and modes', async () => {
    const top = writeFiles(newFolder(), { was_folder: 'file ', 'was_link/new': '', tool: '#!/bin/sh\necho ran' });
    const bottom = writeFiles(newFolder(), { 'was_folder/old': '', 'real/kept': 'kept ' });
    chmodSync(join(top, 'tool'), 0o755);
    for (const name of ['was_link', 'link']) symlinkSync('real', join(bottom, name));
    for (const folder of [top, bottom]) await sandbox.adopt(folder);
    const { output } = await shell('cat was_folder link/kept; echo was_link/* real/*; ./tool', {
      layers: [top, bottom],
    });
    expect(output).toBe('file kept was_link/new real/kept\nran\n');
  });

  test('writes to a mount only where it is writable', async () => {
    const [open, closed] = [await layer({}), await layer({})];
    const mounts = [
      { source: open, target: '/open', writable: true },
      { source: closed, target: '/closed' },
    ];
    await shell('echo >/open/file; echo >/closed/file', { mounts });
    expect([readdirSync(open), readdirSync(closed)]).toEqual([['file'], []]);
  });

  test('hands out the files asked for, and a link among them leads nowhere on the host', async () => {
    const planted = join(writeFiles(newFolder(), { planted: 'private text' }), 'planted');
    const script = `echo one >/results/a; ln -s ${planted} /results/b; mkfifo /results/c`;
    expect((await shell(script, { collect: ['a', 'b', 'c'] })).collected).toEqual({ a: 'one\n', b: '', c: '' });
  });

  test('no process outlives the time limit, not even one that detached itself', async () => {
    const word = `47.${process.pid}1`;
    const outcome = await shell(`trap '' TERM; (setsid sleep ${word} &); echo begun; sleep ${word}`, {
      limits: { timeMs: 6000 },
    });
    expect(outcome).toMatchObject({ status: 'limit', limit: 'time', output: 'begun\n' });
    await expect.poll(() => isRunning(word)).toBe(false);
  });

  test('no process outlives a run that ends, or one that is stopped as it starts', async () => {
    const word = `47.${process.pid}2`;
    expect(await shell(`(setsid sleep ${word} &)`)).toMatchObject({ status: 'exited', code: 0 });
    for (let timeMs = 1; timeMs < 700; timeMs = Math.ceil(timeMs * 1.4))
      await start(['sleep', word], { limits: { timeMs } });
    await expect.poll(() => isRunning(word)).toBe(false);
  });

  test('caps the memory of all its processes together', async () => {
    const holder = `node -e 'const held = Buffer.alloc(100e6, 1); setTimeout(() => held.length, +process.argv[1])'`;
    expect(await shell(`${holder} 300`)).toMatchObject({ status: 'exited', code: 0 });
    expect(await shell(`for n in 1 2 3 4; do ${holder} 20000 || kill 0 & done; wait`)).toMatchObject({
      status: 'limit',
      limit: 'memory',
    });
  });

  test('counts memory once where a fork shares it', async () => {
    const script = `const held = Buffer.alloc(150e6, 1); for (let n = 0; n < 40; n++) require('child_process').execFileSync('true'); held.length`;
    expect(await node(script)).toMatchObject({ status: 'exited', code: 0 });
  });

  test.each(['/src', '/tmp', '/dev/shm', '/results'])('caps what it writes to %s', async (folder) => {
    const outcome = await shell(`head -c 20000000 /dev/zero >${folder}/large`, { layers: [await layer({})] });
    expect(outcome).toMatchObject({ status: 'limit', limit: 'disk' });
  });

  test('can write nowhere else', async () => {
    const { stdout } = await shell(
      'for at in / /dev /etc /usr /usr/src /run; do (: >$at/file) 2>/dev/null && echo $at; done',
    );
    expect(stdout).toBe('');
  });

  test('caps its processes', async () => {
    const { output } = await shell('for n in $(seq 100); do sleep 20 & done; echo all started', {
      limits: { processes: 20 },
    });
    expect(output).toMatch(/fork/i);
    expect(output).not.toContain('all started');
  });

  test('caps its output and each file that it hands out', async () => {
    expect(await shell('yes | head -c 5000000')).toMatchObject({ status: 'limit', limit: 'output' });
    expect(await shell('yes | head -c 500000 >/results/a', { collect: ['a'] })).toMatchObject({
      status: 'limit',
      limit: 'output',
    });
  });

  test('takes its input to the end, byte for byte', async () => {
    const input = 'é\n\0'.repeat(200_000);
    const { stdout } = await run(sandbox, { command: ['wc', '-c'], limits: LIMITS }, input);
    expect(stdout.trim()).toBe('800000');
  });

  test('has a verdict for a command that kills its own group', async () => {
    expect(await shell('kill -KILL 0')).toMatchObject({ status: 'exited', code: 137 });
  });

  test('works under a folder whose name has a colon, a comma, a space and quotes', async () => {
    const parent = join(newFolder(), `a:b, c'd"e`);
    const [top, source] = [writeFiles(join(parent, 'top'), { a: 'a' }), writeFiles(join(parent, 'mount'), { b: 'b' })];
    await sandbox.adopt(parent);
    const spec = { layers: [top], mounts: [{ source, target: '/mount' }] };
    expect((await shell('cat a /mount/b', spec)).output).toBe('ab');
  });

  test('counts no more cores than it is given', async () => {
    expect((await shell('nproc', { cores: 1 })).output).toBe('1\n');
  });

  describe('a probe', () => {
    const probe = (script) => openProbe(sandbox, { command: ['sh', '-c', script], limits: LIMITS });

    test('answers each question on its own descriptor, whatever it prints', async () => {
      const echo = probe('while read -r line; do echo noise; echo "$line" >&3; done');
      expect(await echo.ask({ n: 1 }, z.unknown())).toEqual({ status: 'answered', answer: { n: 1 } });
      expect(await echo.ask('two', z.string())).toEqual({ status: 'answered', answer: 'two' });
      echo.stop();
    });

    test.each([
      ['exits', 'exit 3', { status: 'exited', code: 3 }],
      ['answers outside its schema', 'echo 1 >&3; sleep 20', { status: 'limit', limit: 'output' }],
      ['answers with over 1 MB', 'head -c 10000000 /dev/zero >&3', { status: 'limit', limit: 'output' }],
    ])('has ended when it %s', async (_, script, outcome) => {
      expect(await probe(script).ask('?', z.string())).toMatchObject({ status: 'ended', outcome });
    });
  });
}
