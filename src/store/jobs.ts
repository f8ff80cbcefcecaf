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
  queue: string;
  id: string;
}

/** Another worker may take a job whose lease has not been renewed for this long. */
export const LEASE_SECONDS = 8;

/** Where jobs are kept. `remove` and `free` answer false for a lease that is lost. */
export interface JobQueue {
  add(trx: Transaction, queue: string, subject: string): Promise<void>;
  hasDue(reader: Reader, queue: string): Promise<boolean>;
  take(trx: Transaction, queue: string): Promise<Lease | undefined>;
  renew(trx: Transaction, leases: Lease[]): Promise<void>;
  remove(trx: Transaction, lease: Lease): Promise<boolean>;
  free(trx: Transaction, lease: Lease, next: { afterSeconds: number; tries: number }): Promise<boolean>;
  /** Every job that is not done, oldest first. */
  waiting(db: Reader['db']): Promise<{ queue: string; subject: string; tries: number }[]>;
  count(db: Reader['db'], queue: string): Promise<number>;
}

export interface Jobs extends Pick<JobQueue, 'waiting'> {
  /** Jobs that are not done, those in hand too. */
  count(queue: string): Promise<number>;
  /** `stop` gives back the jobs in hand without waiting for them; that costs them no try. */
  work(options: WorkOptions): { stop(): Promise<void> };
}
