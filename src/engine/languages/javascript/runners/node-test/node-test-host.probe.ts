// Runs each test file as `node --test` would, in a process of its own, but with no runner to start for each question.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { CaseLine, HostQuestion } from '../../../../results/case-lines.ts';
import { openInNode } from '../../probes/host/copy.ts';
import { withFailure } from '../../probes/host/report.ts';
import { serveHost } from '../../probes/host/serve.ts';

const REPORTER = `--test-reporter=${__dirname}/node-test-reporter.cjs`;

async function runFile(file: string, { stopsEarly }: HostQuestion): Promise<CaseLine[]> {
  const child = spawn(process.execPath, [...process.execArgv, REPORTER, file], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    env: { ...process.env, SLUICE_CASES: '3' },
  });
  const exit = new Promise((resolve) => child.on('exit', resolve));
  const cases: CaseLine[] = [];
  for await (const line of createInterface(child.stdio[3] as Readable)) {
    const test: CaseLine | 'end' = JSON.parse(line);
    if (test === 'end') break;
    cases.push(test);
    if (test.status === 'failed' && stopsEarly) {
      child.kill('SIGKILL');
      break;
    }
  }
  return withFailure(cases, file, (await exit) === 0 ? undefined : '');
}

void serveHost({ runFile, open: openInNode });
