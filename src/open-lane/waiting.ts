/** Waits for `work`, but no longer than `ms` or until `signal` aborts. The work itself goes on. */
export async function atMost(work: Promise<unknown>, ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  let giveUp = () => {};
  const givenUp = new Promise<void>((resolve) => {
    giveUp = () => resolve();
  });
  const timer = setTimeout(giveUp, Math.max(0, ms));
  signal.addEventListener('abort', giveUp);
  try {
    await Promise.race([work, givenUp]);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
  }
}
