export interface Stoppable {
  stop(): Promise<unknown>;
}

export const together = (all: Stoppable[]): Stoppable => ({ stop: () => Promise.all(all.map((each) => each.stop())) });

export interface Repeater {
  /** Runs the work now, or once more if it is running. */
  wake(): void;
  /** Resolves when the last run has ended. */
  stop(): Promise<void>;
}

/** Runs `work` at once and then at intervals, one run at a time. A failure goes to `onError` and stops nothing. */
export function repeat(work: () => Promise<void>, intervalMs: number, onError: (error: unknown) => void): Repeater {
  let last = Promise.resolve();
  let queued = false;
  let stopped = false;

  const wake = () => {
    if (queued) return;
    queued = true;
    last = last
      .then(() => {
        queued = false;
        return stopped ? undefined : work();
      })
      .catch(onError);
  };
  const timer = setInterval(wake, intervalMs);
  wake();
  return {
    wake,
    stop() {
      stopped = true;
      clearInterval(timer);
      return last;
    },
  };
}
