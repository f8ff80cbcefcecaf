/** Callers share one result of `work` for `ms` from when it began. */
export function sharedFor<T>(ms: number, work: () => Promise<T>): () => Promise<T> {
  let last: { result: Promise<T>; until: number } | undefined;
  return () => {
    const now = performance.now();
    if (!last || now >= last.until) last = { result: work(), until: now + ms };
    return last.result;
  };
}
