import type { Transaction } from './store.ts';

/** A job that this process holds. Its lease is renewed until the handler ends. */
export interface Job {
  subject: string;
  /** Counted from 1. A worker that died used up a try. */
  tries: number;
  /** Commits `work` and ends the job, or does neither if the lease was lost. */
  finish(work?: (trx: Transaction) => Promise<void>): Promise<void>;
  /** As `finish`, but the job is offered again after a pause. */
  retry(afterSeconds: number, work?: (trx: Transaction) => Promise<void>): Promise<void>;
  /** As `retry`, but this try does not count. */
  postpone(afterSeconds: number, work?: (trx: Transaction) => Promise<void>): Promise<void>;
}

export interface WorkOptions {
  queue: string;
  concurrency: number;
  /** Asked before jobs are taken. */
  mayStart(): Promise<boolean>;
  /** It must be safe to run twice. If it throws, the job is offered again once its lease ends. */
  handle(job: Job): Promise<void>;
  onError(error: unknown): void;
}

export interface Jobs {
  enqueue(trx: Transaction, queue: string, subject: string): Promise<void>;
  /** `stop` gives back the jobs in hand without waiting for them; that costs them no try. */
  work(options: WorkOptions): { stop(): Promise<void> };
}
