/** Starts `work` on first use and shares its result. A failure is not remembered, so the next use tries again. */
export function once<T>(work: () => Promise<T>): () => Promise<T> {
  const byKey = oncePerKey<T>();
  return () => byKey('', work);
}

/** Like `once`, for the `capacity` most recently used keys. */
export function oncePerKey<T>(capacity = Number.POSITIVE_INFINITY) {
  const results = new Map<string, Promise<T>>();
  return (key: string, work: () => Promise<T>): Promise<T> => {
    const result =
      results.get(key) ??
      work().catch((error: unknown) => {
        results.delete(key);
        throw error;
      });
    results.delete(key);
    results.set(key, result);
    for (const oldest of results.keys()) {
      if (results.size <= capacity) break;
      results.delete(oldest);
    }
    return result;
  };
}

/** Runs take turns, and callers share one that has not yet begun: each gets a result from after its call. */
export function inTurns<T>(work: () => Promise<T>): () => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    next ??= last.then(() => {
      next = undefined;
      return work();
    });
    last = next.catch(() => {});
    return next;
  };
}
