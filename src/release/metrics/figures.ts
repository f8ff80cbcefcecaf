import type { Metric } from '../../config/release-config.ts';

/** One channel's totals since the warm-up ended. A metric is null where its source gave no number. */
export type Figures = { requests: number } & Partial<Record<Metric, number | null>>;

export interface Reading {
  at: string;
  beta: Figures;
  production: Figures;
}

/** One look at both channels. */
export type Sample = (Reading & { problem: null }) | { at: string; beta: null; production: null; problem: string };

export const isReading = (sample: Sample): sample is Sample & Reading => sample.problem === null;

/** What the last look at beta found. `pending` until the window ends; `undecided` needs a person. */
export interface Health {
  status: 'pending' | 'healthy' | 'undecided' | 'breach';
  summary: string;
}
