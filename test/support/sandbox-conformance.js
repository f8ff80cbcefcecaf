import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { nodeRuntime } from '../../src/sandbox/node-runtime.ts';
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
    expect(stdout).toBe('65534\nsluice\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\n');
  });

  test('stacks layers, and discards what it writes', async () => {
    const layers = [await layer({ a: 'top' }), await layer({ a: 'bottom', 'sub/b': 'b', 'old/c': 'c' })];
    const script = 'cat a; echo more >>sub/b && rm a && mkdir new && ls';
    expect((await shell(script, { layers, removed: ['old/c'] })).output).toBe('topnew\nsub\n');
    expect((await shell(script, { layers })).output).toBe('topnew\nold\nsub\n');
    expect(readFileSync(join(layers[1], 'sub/b'), 'utf8')).toBe('b');
    expect(readdirSync(layers[0])).toEqual(['a']);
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
      limits: { timeMs: 2000 },
    });
    expect(outcome).toMatchObject({ status: 'limit', limit: 'time', output: 'begun\n' });
    await expect.poll(() => isRunning(word)).toBe(false);
  });

  test('no process outlives a run that ends, or one that is stopped as it starts', async () => {
    const word = `47.${process.pid}2`;
    expect(await shell(`(setsid sleep ${word} &)`)).toMatchObject({ status: 'exited', code: 0 });
    for (let timeMs = 1; timeMs < 40; timeMs += 2) await start(['sleep', word], { limits: { timeMs } });
    await expect.poll(() => isRunning(word)).toBe(false);
  });

  test('caps the memory of all its processes together', async () => {
    const holder = `node -e 'const held = Buffer.alloc(100e6, 1); setTimeout(() => held.length, +process.argv[1])'`;
    expect(await shell(`${holder} 300`)).toMatchObject({ status: 'exited', code: 0 });
    expect(await shell(`for n in 1 2 3 4; do ${holder} 20000 & done; wait`)).toMatchObject({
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
}
