import type { RunOutcome, Sandbox } from './sandbox.ts';

const STOPPED: RunOutcome = { status: 'sandbox_failed', cause: 'The run was stopped.' };

/** The same sandbox, in which every run is stopped at `signal`. Such a run has failed, so nobody learns from it. */
export function endingAt(signal: AbortSignal | undefined, sandbox: Sandbox): Sandbox {
  if (!signal) return sandbox;
  return {
    ...sandbox,
    open(spec) {
      signal.throwIfAborted();
      const session = sandbox.open(spec);
      const stop = () => session.stop();
      signal.addEventListener('abort', stop);
      const outcome = session.outcome.then((ended) => (signal.aborted ? STOPPED : ended));
      return { ...session, outcome: outcome.finally(() => signal.removeEventListener('abort', stop)) };
    },
  };
}

/** A process that only waits still wakes now and then. */
const IDLE = { looks: 20, share: 0.002 };

/** The same sandbox, in which a run that uses no processor for `idleMs` has passed its time limit. */
export const endingWhenIdle = (idleMs: number, sandbox: Sandbox): Sandbox => ({
  ...sandbox,
  open(spec) {
    const session = sandbox.open(spec);
    const everyMs = idleMs / IDLE.looks;
    let [used, idleLooks] = [0, 0];
    const looking = setInterval(() => {
      // Where the host cannot see its use, a run is never idle.
      const now = session.usage()?.running ?? Number.NaN;
      idleLooks = Math.abs(now - used) < everyMs * IDLE.share ? idleLooks + 1 : 0;
      used = now;
      if (idleLooks === IDLE.looks) session.stop('time');
    }, everyMs);
    return { ...session, outcome: session.outcome.finally(() => clearInterval(looking)) };
  },
});
