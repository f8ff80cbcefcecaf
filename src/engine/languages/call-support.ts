import type { Mount, RunSpec } from '../../sandbox/sandbox.ts';
import type { Call } from '../calls/protocol.ts';
import type { Value } from '../calls/value.ts';

/** How a language's files are called, and how those calls are written. */
export interface CallSupport {
  /** Starts the probe that answers the questions of `behaviour/protocol.ts`. */
  probe(): Pick<RunSpec, 'command' | 'mounts' | 'env'>;
  /** What a file that the probe has rewritten needs in a test run. */
  recorder(): Mount[];
  /** Statements that can be pasted, one for each call. `moduleName` stands for a file that is itself the function. */
  showCalls(calls: readonly Call[], moduleName: string): string[];
  showValue(value: Value): string;
}
