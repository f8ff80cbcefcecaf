export interface TokenBudget {
  limit: number;
  spent(): number;
  spend(tokens: number): Promise<void>;
}

/** Shared by any number of loops. `onSpend` is awaited before a reply is acted on, so a count that it stores survives a crash. */
export function tokenBudget(
  limit: number,
  spent = 0,
  onSpend?: (tokens: number, total: number) => void | Promise<void>,
): TokenBudget {
  let total = spent;
  return {
    limit,
    spent: () => total,
    async spend(tokens) {
      total += tokens;
      await onSpend?.(tokens, total);
    },
  };
}
