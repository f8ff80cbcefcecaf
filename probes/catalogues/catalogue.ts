import type { Problem } from '../../src/engine/formats/protocol.ts';

export interface Message {
  text: string;
  line: number;
}

/** One thing to say: a message, or with `forms` one for each plural category or gettext index. */
export interface Entry {
  /** The key as people write it. */
  name: string;
  line: number;
  /** The form for most numbers, where there are several. Undefined for a value that is no text. */
  text?: string;
  forms?: Map<string, Message>;
  isOrdinal?: boolean;
  isFuzzy?: boolean;
  /** What a gettext entry translates. */
  original?: string[];
}

export interface Catalogue {
  entries: Map<string, Entry>;
  /** What is wrong whatever the source says. */
  problems: Problem[];
  gettext?: { language?: string; pluralForms?: string; line: number };
}

export function duplicate({ name, line }: Pick<Entry, 'name' | 'line'>): Problem {
  const message = `The key "${name}" is there twice.`;
  return { rule: 'duplicate_key', weight: 'fault', message, mend: 'Keep one.', identity: name, line };
}
