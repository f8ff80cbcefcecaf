import { spawnSync } from 'node:child_process';
import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import type { TerminalRequest } from '../../src/task-lane/agents/terminal.ts';
import { changesSince, ignoresFile } from './changes.ts';

const [requestFile = '', resultFile = ''] = process.argv.slice(2);
const request: TerminalRequest = JSON.parse(readFileSync(requestFile, 'utf8'));
rmSync(requestFile);

function search(source: string, paths: string[], maxMatches: number): void {
  let pattern: RegExp;
  try {
    pattern = new RegExp(source);
  } catch {
    pattern = new RegExp(source.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  }
  const matches: string[] = [];
  for (const path of paths) {
    if (matches.length > maxMatches) break;
    const text = lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : '\0';
    if (text.includes('\0')) continue;
    for (const [index, line] of text.split(/\r?\n/).entries()) {
      if (pattern.test(line)) matches.push(`${path}:${index + 1}: ${line}`);
    }
  }
  process.stdout.write(matches.slice(0, maxMatches + 1).join('\n'));
}

function run(command: string, paths: string[] | undefined): void {
  writeFileSync(resultFile, '');
  // The file system's own clock, which runs a little behind the process's.
  const started = lstatSync(resultFile).ctimeMs;
  const { status, signal } = spawnSync('sh', ['-c', command], { stdio: ['ignore', 'inherit', 'inherit'] });
  if (paths) writeFileSync(resultFile, JSON.stringify(changesSince(started, paths)));
  process.exitCode = status ?? 128 + (signal ? constants.signals[signal] : 0);
}

if ('pattern' in request) search(request.pattern, request.paths, request.maxMatches);
else if ('mayBeIgnored' in request) process.stdout.write(String(ignoresFile(request.mayBeIgnored)));
else run(request.command, request.paths);
