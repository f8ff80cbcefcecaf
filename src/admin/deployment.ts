import type { Settings } from '../config/settings.ts';
import type { Store } from '../store/store.ts';

export interface Deployment {
  store: Store;
  settings: Settings;
}
