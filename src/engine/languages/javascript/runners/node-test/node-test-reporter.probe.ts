import { writeSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TestEvent } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';
import type { CaseLine } from '../../../../results/case-lines.ts';

type Ended = Extract<TestEvent, { type: 'test:pass' | 'test:fail' }>;
type Failure = Error & { failureType?: string; cause?: { stack?: unknown; message?: unknown } };

const KEPT_CHARACTERS = 4000;

/** The host names a descriptor, since it wants each line at once, and apart from what the tests print. */
function told(line: CaseLine | 'end', descriptor = Number(process.env.SLUICE_CASES)): string {
  const text = `${JSON.stringify(line)}\n`;
  if (descriptor) writeSync(descriptor, text);
  return text;
}

const pathOf = (file = '') => (file.startsWith('file:') ? fileURLToPath(file) : resolve(file));

/** Node's own JUnit reporter loses a test's file, and the failure of a parent whose subtests passed. */
export default async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const titles: string[] = [];
  const errorOutput = new Map<string, string>();
  for await (const event of events) {
    if (event.type === 'test:start') titles.splice(event.data.nesting, titles.length, event.data.name);
    if (event.type === 'test:stderr') {
      const file = pathOf(event.data.file);
      errorOutput.set(file, ((errorOutput.get(file) ?? '') + event.data.message).slice(-KEPT_CHARACTERS));
    }
    if (event.type === 'test:pass' || event.type === 'test:fail') {
      const line = lineFor(event, titles, errorOutput);
      if (line) yield told(line);
    }
  }
  yield told('end');
}

function lineFor(event: Ended, open: string[], errorOutput: Map<string, string>): CaseLine | undefined {
  const { name, nesting, skip, todo, details } = event.data;
  const file = event.data.file && pathOf(event.data.file);
  const titles = [...open.slice(0, nesting), name];
  const isFile = nesting === 0 && resolve(name) === file;
  const isGroup = isFile || details.type === 'suite';
  if (skip || todo) return isGroup ? undefined : { titles, file, status: 'skipped' };
  if (event.type === 'test:pass') return isGroup ? undefined : { titles, file, status: 'passed' };

  const failure = event.data.details.error as Failure;
  if (isGroup && failure.failureType === 'subtestsFailed') return undefined;
  const { stack, message } = failure.cause ?? {};
  const error = String((isFile && errorOutput.get(file)) || stack || message || failure.message);
  return { titles: isFile ? [] : titles, file, status: 'failed', error: error.slice(0, KEPT_CHARACTERS) };
}
