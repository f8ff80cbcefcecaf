// Runs each test file as `node --test` would, in a process of its own, but with no runner to start for each mutant.
// In those processes this same file is the reporter.
import { spawn } from 'node:child_process';
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { TestEvent } from 'node:test/reporters';
import type { CaseLine } from '../../../../results/case-lines.ts';
import { serveVersions } from '../../probes/host/serve.ts';
import report from './node-test-reporter.probe.ts';

const CASES = 3;

export default async function* reportAtOnce(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  for await (const line of report(events)) writeSync(CASES, line);
  yield '';
}

async function runFile(file: string, stopsEarly: boolean): Promise<CaseLine[]> {
  const child = spawn(process.execPath, [...process.execArgv, `--test-reporter=${__filename}`, file], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    env: { ...process.env, SLUICE_TEST_FILE: file },
  });
  const exit = new Promise((resolve) => child.on('exit', resolve));
  const cases: CaseLine[] = [];
  for await (const line of createInterface(child.stdio[CASES] as Readable)) {
    const test: CaseLine | 'end' = JSON.parse(line);
    if (test === 'end') break;
    cases.push(test);
    if (test.status === 'failed' && stopsEarly) {
      child.kill('SIGKILL');
      break;
    }
  }
  const failsAsWhole = (await exit) !== 0 && !cases.some(({ status }) => status === 'failed');
  return failsAsWhole ? [...cases, { titles: [], file, status: 'failed' }] : cases;
}

if (require.main === module) {
  void serveVersions(async ({ files, stopsEarly }) => {
    const cases: CaseLine[] = [];
    for (const { file } of files) {
      cases.push(...(await runFile(file, stopsEarly)));
      if (stopsEarly && cases.some(({ status }) => status === 'failed')) break;
    }
    return cases;
  });
}
