import { spawn } from 'node:child_process';
import { pipeline, Readable, Writable } from 'node:stream';
import { SluiceError } from '../support/errors.ts';
import { FullDisk, SAYS_NO_SPACE } from '../support/full-disk.ts';
import { oneLine } from '../support/text.ts';

export interface GitOptions {
  input?: string | Uint8Array | Readable;
  env?: Record<string, string>;
  timeoutMs?: number;
  /** An open file or a stream that gets the output, which is then not returned. */
  into?: number | Writable;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

export interface Git {
  /** Never throws for an exit code. */
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  /** The output without its final newline. */
  text(args: string[], options?: GitOptions): Promise<string>;
  /** The records of a command that was given `-z`. */
  records(args: string[], options?: GitOptions): Promise<string[]>;
}

// Plumbing runs hooks and monitors too, and a checked-out change may have put its own in place.
const NO_PROGRAMS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

// Set when Sluice is called from a hook; they would point git at another repository or index.
const INHERITED_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;

export function gitIn(cwd: string): Git {
  const inherited = Object.entries(process.env).filter(([name]) => !INHERITED_LOCATION.test(name));
  const baseEnv = {
    ...Object.fromEntries(inherited),
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_LITERAL_PATHSPECS: '1',
    GIT_TERMINAL_PROMPT: '0',
  };

  const attempt: Git['attempt'] = (args, { input, env, timeoutMs, into } = {}) =>
    new Promise((resolve, reject) => {
      const child = spawn('git', [...NO_PROGRAMS, ...args], {
        cwd,
        env: { ...baseEnv, ...env },
        timeout: timeoutMs,
        stdio: ['pipe', typeof into === 'number' ? into : 'pipe', 'pipe'],
      });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      if (child.stdout && into instanceof Writable) pipeline(child.stdout, into, () => {});
      else child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
      child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
      child.on('error', (error) =>
        reject(new SluiceError(`git did not start: ${error.message}.`, { mend: 'Install git.' })),
      );
      child.on('close', (code) =>
        resolve({ code: code ?? 128, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
      );
      // git may exit without reading its input; the exit code says why.
      child.stdin?.on('error', () => {});
      if (child.stdin && input instanceof Readable) pipeline(input, child.stdin, () => {});
      else child.stdin?.end(input);
    });

  const bytes: Git['bytes'] = async (args, options) => {
    const { code, stdout, stderr } = await attempt(args, options);
    if (code === 0) return stdout;
    const cause = `git ${args[0]} failed: ${oneLine(stderr, 500)}`;
    // Where git was told to write elsewhere, the caller knows the folder.
    const writesHere = options?.into === undefined && !(options?.env?.GIT_INDEX_FILE && stderr.includes('index'));
    throw writesHere && SAYS_NO_SPACE.test(stderr) ? new FullDisk(cwd, cause) : new SluiceError(cause);
  };

  return {
    attempt,
    bytes,
    text: async (args, options) => (await bytes(args, options)).toString().replace(/\n$/, ''),
    records: async (args, options) => (await bytes(args, options)).toString().split('\0').slice(0, -1),
  };
}
