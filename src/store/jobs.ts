import type { Reader, Transaction } from './store.ts';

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

/** One worker's hold on one job. It lasts until another worker takes the job. */
export interface Lease extends Pick<Job, 'subject' | 'tries'> {
  id: string;
  jobId: string;
}

/** Another worker may take a job whose lease has not been renewed for this long. */
export const LEASE_SECONDS = 8;

export interface Jobs {
  /** Every job that is not done, the first due first. */
  waiting(db: Reader['db']): Promise<{ queue: string; subject: string; tries: number }[]>;
  /** Jobs that are not done, those in hand too. */
  count(queue: string): Promise<number>;
  /** `stop` gives back the jobs in hand without waiting for them; that costs them no try. */
  work(options: WorkOptions): { stop(): Promise<void> };
}
