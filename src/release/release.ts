import type { Settings } from '../config/settings.ts';
import type { Engine } from '../engine/engine.ts';
import type { Progress } from '../engine/progress.ts';
import type { Repository } from '../repo/repository.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { StoredDecision } from '../store/tables/decisions.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import type { SluiceError } from '../support/errors.ts';
import type { Ending } from './decisions/record.ts';

/** What promotion needs from the rest of Sluice. */
export interface Release {
  repo: Repository;
  store: Store;
  settings: Settings;
  engine: Pick<Engine, 'base' | 'verify'>;
  isOn(name: 'runner' | 'auto-promote'): Promise<boolean>;
  /** Why this process may not run a candidate's code, if it may not. */
  sandboxRefusal(): Promise<SluiceError | undefined>;
  /** Tells the lanes of each change of status, inside the transaction that makes it. */
  onStatus(trx: Transaction, promotion: Promotion): Promise<void>;
  /** Undefined for all but a tournament's reviewed winner: nothing else ever moves without a person. */
  credentialsOf(subjectId: string): Promise<Credentials | undefined>;
  /** Does what a stored decision says, whichever lane it is about. */
  carryOut(release: Release, decision: StoredDecision, progress?: Progress): Promise<Ending>;
  /** Aborted when a server stops. What it has not finished stays stored. */
  stopping?: AbortSignal;
}

/** What speaks for a reviewed winner. */
export interface Credentials {
  passed: boolean;
  /** Null where it was not recorded. */
  sandboxLevel: string | null;
  hasDistinctReviewers: boolean;
}

/** A request, from a person or from one of `AUTOMATIC`. */
export interface Decision {
  /** Goes into the audit log and the `Approved-by` trailer. */
  actor: string;
  /** Approves a change that is in beta for production. */
  production?: boolean;
  /** The `content_id` of what the person saw. If that has changed since, an approval is refused. */
  shown?: string;
  /** Of a decline. The author reads it. */
  reason?: string;
  /** Of a rollback: its conflict has been settled by hand. */
  settled?: boolean;
  progress?: Progress;
  /** From this call on, no restart can lose it. */
  onStored?(stored: StoredDecision): void;
}

export const AUTOMATIC = {
  beta: 'Sluice (approval: auto)',
  production: 'Sluice (auto-promote)',
  rollback: 'Sluice (automatic rollback)',
};
