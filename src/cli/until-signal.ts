import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { type App, openApp } from '../app/app.ts';
import { SluiceError } from '../support/errors.ts';
import type { Stoppable } from '../support/repeat.ts';
import type { CommonOptions } from './command.ts';
import { openContext } from './context.ts';
import { EXIT_MISTAKE, sayMistake } from './mistake.ts';

const STOP_SECONDS = 20;

interface Service<Running> {
  start(app: App): Promise<Running>;
  /** Says that it has started. From then on a signal stops it cleanly. */
  announce(app: App, running: Running): unknown;
}

/** Runs a service until SIGTERM or SIGINT, and then ends the process. A second signal ends it at once. */
export async function untilSignal<Running extends Stoppable>(
  options: CommonOptions,
  { start, announce }: Service<Running>,
): Promise<never> {
  // Where memory is plentiful, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  const app = await openApp(await openContext(options));
  try {
    const running = await start(app);
    const signalled = new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
    await announce(app, running);
    await signalled;
    void sleep(STOP_SECONDS * 1000).then(giveUp);
    await running.stop();
  } finally {
    await app.close();
  }
  // Runs under way end with the process; their candidates have gone back to the queue.
  process.exit();
}

function giveUp(): never {
  const mend = 'Nothing is lost: the next worker takes up its jobs.';
  sayMistake(new SluiceError(`Sluice did not stop within ${STOP_SECONDS} seconds.`, { mend }));
  process.exit(EXIT_MISTAKE);
}
