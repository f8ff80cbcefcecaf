import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';

const RUNNER = '/sluice/php/probes/run';

/** The runner needs these two itself. */
const KEPT = ['pcntl_fork', 'posix_kill'];

/** PHP lets a disabled function be declared again, which is how `replacements.php` takes these over. */
function disabledFunctions(): string[] {
  const confined =
    /^disable_functions = (.*)/.exec(readFileSync('/sluice/php/probes/guard/confined/confined.ini', 'utf8'))?.[1] ?? '';
  const replaced = readFileSync(`${RUNNER}/replacements.php`, 'utf8').match(/(?<=^function )\w+/gm) ?? [];
  return [...confined.split(',').filter((name) => !KEPT.includes(name)), ...replaced];
}

/** PHP refuses JSON that holds half of a surrogate pair. */
const wellFormed = (_: string, value: unknown) =>
  typeof value === 'string' && /\p{Cs}/u.test(value) ? value.replace(/\p{Cs}/gu, '\uFFFD') : value;

/** Starts the PHP process that loads the file, and gives a way to ask it questions. */
export function startRunner(): <Answer>(question: object) => Promise<Answer> {
  const settings = {
    disable_functions: disabledFunctions().join(),
    memory_limit: '192M',
    display_errors: 0,
    log_errors: 0,
    serialize_precision: -1,
    'zend.assertions': 1,
    'ffi.enable': 0,
    auto_prepend_file: `${RUNNER}/main.php`,
    'opcache.enable_cli': 0,
  };
  const options = Object.entries(settings).flatMap(([name, value]) => ['-d', `${name}=${value}`]);
  // A runner's script takes the options from a variable, and goes on with a test that serves.
  const {
    SLUICE_RUNNER: script = `exec php $SLUICE_OPTIONS -r 'require_once "${RUNNER}/main.php"; Sluice\\serve();'`,
  } = process.env;
  const php = spawn('sh', ['-c', script], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    env: { ...process.env, SLUICE_OPTIONS: options.join(' ') },
  });
  const channel = (php.stdio[3] as Duplex).on('error', () => {});
  const lines = createInterface({ input: channel })[Symbol.asyncIterator]();

  return async (question) => {
    channel.write(`${JSON.stringify(question, wellFormed)}\n`);
    const line = await lines.next();
    // The host starts a probe again when it ends.
    if (line.done) process.exit(1);
    return JSON.parse(line.value);
  };
}
