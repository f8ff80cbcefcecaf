import { setMaxListeners } from 'node:events';
import type { GateName, GateResult } from './report.ts';

export type ProgressEvent =
  | { type: 'gate_started'; gate: GateName }
  | { type: 'gate_ended'; result: GateResult }
  /** Slow work has begun, such as "Preparing: npm ci". It lasts until the next event. */
  | { type: 'step'; text: string };

export type Progress = (event: ProgressEvent) => void;

/** When a check must have its verdict. Every run is stopped then. */
export interface Deadline {
  signal: AbortSignal;
  leftMs(): number;
}

/** `endsAt` is a time of `performance.now()`. */
export function deadlineAt(endsAt: number): Deadline {
  const leftMs = () => Math.max(0, endsAt - performance.now());
  const signal = AbortSignal.timeout(Math.ceil(leftMs()));
  setMaxListeners(0, signal);
  return { signal, leftMs };
}

/** Undefined where the deadline stopped the work. */
export const inTime = <T>(work: Promise<T>, deadline: Deadline | undefined): Promise<T | undefined> =>
  work.catch((error: unknown) => (deadline?.signal.aborted ? undefined : Promise.reject(error)));
