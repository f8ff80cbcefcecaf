import type { GateName, GateResult } from './report.ts';

export type ProgressEvent =
  | { type: 'gate_started'; gate: GateName }
  | { type: 'gate_ended'; result: GateResult }
  /** Slow work has begun, such as "Preparing: npm ci". It lasts until the next event. */
  | { type: 'step'; text: string };

export type Progress = (event: ProgressEvent) => void;
