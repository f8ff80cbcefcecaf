import type { Engine } from '../engine/engine.ts';
import type { Progress } from '../engine/progress.ts';
import type { Repository } from '../repo/repository.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Promotion } from '../store/tables/promotions.ts';

/** What promotion needs from the rest of Sluice. */
export interface Release {
  repo: Repository;
  store: Store;
  engine: Pick<Engine, 'base' | 'verify'>;
  runnerIsOn(): Promise<boolean>;
  /** Tells the lanes of each change of status, inside the transaction that makes it. */
  onStatus(trx: Transaction, promotion: Promotion): Promise<void>;
}

/** A person's request. */
export interface Decision {
  /** Goes into the audit log and the `Approved-by` trailer. */
  actor: string;
  progress?: Progress;
}
