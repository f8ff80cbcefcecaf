import { Unreadable } from './answers.ts';

export interface GettextEntry {
  line: number;
  isFuzzy: boolean;
  /** By keyword: `msgctxt`, `msgid`, `msgid_plural`, `msgstr`, `msgstr[0]` and so on. */
  fields: Map<string, string>;
}

const LINE = /^(msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)?\s*"((?:[^"\\]|\\.)*)"$/s;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

/** Strict, and keeps lines and repeated entries: gettext libraries for Node.js repair or merge those in silence. */
export function parseGettext(text: string): GettextEntry[] {
  const entries: GettextEntry[] = [];
  const isComplete = (entry?: GettextEntry) => !entry || entry.fields.has('msgstr') || entry.fields.has('msgstr[0]');
  let keyword: string | undefined;
  let isFuzzy = false;

  for (const [index, content] of text.split('\n').entries()) {
    const [line, trimmed] = [index + 1, content.trim()];
    const refusal = (message: string) => new Unreadable(message, { position: { line, column: 1 } });
    if (trimmed.startsWith('#~')) isFuzzy = false;
    if (/^#,.*\bfuzzy\b/.test(trimmed)) isFuzzy = true;
    if (trimmed === '' || trimmed.startsWith('#')) continue;

    const [, name, quoted] = LINE.exec(trimmed) ?? [];
    if (quoted === undefined) throw refusal('This line is neither a comment nor a keyword with one quoted string');
    if ((name === 'msgctxt' || name === 'msgid') && isComplete(entries.at(-1))) {
      entries.push({ line, isFuzzy, fields: new Map() });
      isFuzzy = false;
    }
    const fields = entries.at(-1)?.fields;
    keyword = name ?? keyword;
    if (!fields || !keyword || (name?.startsWith('msgstr') && !fields.has('msgid')))
      throw refusal('This string has no msgid before it');
    if (name && fields.has(name)) throw refusal(`This entry has ${name} twice`);
    const value = quoted.replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter);
    fields.set(keyword, (fields.get(keyword) ?? '') + value);
  }
  const last = entries.at(-1);
  if (last && !isComplete(last))
    throw new Unreadable('The last entry has no msgstr', { position: { line: last.line, column: 1 }, endsEarly: true });
  return entries;
}
