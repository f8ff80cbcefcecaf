import { execFile } from 'node:child_process';
import { newFolder } from './repos.js';

/** Runs a client of a server in this process, in an empty folder and past any proxy. */
export function runProgram(program, args) {
  const env = { ...process.env, NO_COLOR: '1', no_proxy: '127.0.0.1' };
  return new Promise((resolve) => {
    execFile(program, args, { cwd: newFolder(), env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });
}
