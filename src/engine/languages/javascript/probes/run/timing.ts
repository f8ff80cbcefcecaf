import { types } from 'node:util';
import type { Case } from '../../../../calls/protocol.ts';
import { decode } from './decode.ts';
import { invoke } from './execute.ts';

/** Decodes the arguments now, and gives a function that only makes the calls. */
export function stageCalls(cases: readonly Case[], exported: unknown): () => Promise<{ completed: number }> {
  const decoding = { results: [], onHeard: () => {} };
  const isResult = (arg: Case['calls'][number]['args'][number]) =>
    typeof arg === 'object' && arg?.kind === 'result' ? Number(arg.text) : undefined;
  const staged = cases.map(({ calls }) =>
    calls.map((call) => ({
      call,
      args: call.args.map((arg) => decode(arg, decoding)),
      earlier: call.args.map(isResult),
    })),
  );

  return async () => {
    let completed = 0;
    for (const calls of staged) {
      const results: unknown[] = [];
      try {
        for (const { call, args, earlier } of calls) {
          if (results.length > 0)
            for (const [index, from] of earlier.entries()) if (from !== undefined) args[index] = results[from];
          const result = invoke(call, args, exported, results);
          results.push(typeof result === 'object' && types.isPromise(result) ? await result : result);
        }
        completed++;
      } catch {
        // Throwing takes time too.
      }
    }
    return { completed };
  };
}
