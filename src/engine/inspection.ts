import type { ChangedFile } from '../repo/change.ts';
import type { Analysis, Language } from './languages/language.ts';
import type { SecretMatch } from './scanners/secrets.ts';

/** A changed file in a language that Sluice reads, with an analysis of each side that is a regular file. */
export interface InspectedSource {
  file: ChangedFile;
  language: Language;
  before?: Analysis;
  after?: Analysis;
}

export interface ScannedFile {
  file: ChangedFile;
  before: SecretMatch[];
  after: SecretMatch[];
}

/** What the static probes say about a change. Each is asked once, however many gates need it. */
export interface Inspection {
  sources(): Promise<InspectedSource[]>;
  secrets(): Promise<ScannedFile[]>;
}
