import type { Settings } from '../config/settings.ts';
import type { SecretMatch } from '../engine/secrets.ts';
import type { Store } from '../store/store.ts';
import type { Catalogue } from './files/catalogue.ts';

/** What the open lane's functions work with. */
export interface Lane {
  store: Store;
  settings: Settings;
  catalogue: Catalogue;
  /** What the base said at most half a second ago. False while it cannot be read. */
  isPublic(): Promise<boolean>;
  /** Scans an agent's words in the sandbox, one text at a time. */
  secretsIn(text: string): Promise<SecretMatch[]>;
  /** How many requests each agent has waiting for a verdict in this process. */
  heldRequests: Map<string, number>;
  /** Makes some calibration pairs, and says whether there was anything to do. Absent in a process that runs no code. */
  restock?: () => Promise<boolean>;
  /** Set in a lane that listens on no socket, and serves this agent alone. */
  houseAgent?: string;
  /** Aborts when the process stops, so that nothing is left waiting. */
  stopping: AbortSignal;
}

export interface Visitor {
  /** A keyed hash of the address that the request came from. */
  address: string;
}

/** A visitor with a valid token. */
export interface Caller extends Visitor {
  agentId: string;
}
