import type { MemberNode, ValueNode } from '@humanwhocodes/momoa';
import type { Problem } from '../../src/engine/formats/protocol.ts';
import { cut, Unreadable } from '../shared/answers.ts';
import { parseGettext } from '../shared/gettext.ts';
import { parseJson } from '../shared/json.ts';

export interface Message {
  text: string;
  line: number;
}

/** One thing to say: a message, or with `forms` one for each plural category or gettext index. */
export interface Translation {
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
  entries: Map<string, Translation>;
  /** What is wrong whatever the source says. */
  problems: Problem[];
  gettext?: { language?: string; pluralForms?: string; line: number };
}

function duplicate({ name, line }: Pick<Translation, 'name' | 'line'>): Problem {
  const message = `The key "${name}" is there twice.`;
  return { rule: 'duplicate_key', weight: 'fault', message, mend: 'Keep one.', identity: name, line };
}

export function catalogueFromGettext(text: string): Catalogue {
  const catalogue: Catalogue = { entries: new Map(), problems: [], gettext: { line: 1 } };
  for (const { line, isFuzzy, fields } of parseGettext(text)) {
    const [context, id = '', plural] = ['msgctxt', 'msgid', 'msgid_plural'].map((name) => fields.get(name));
    if (id === '' && context === undefined) {
      const header = (name: string) => new RegExp(`^${name}:(.*)`, 'mi').exec(fields.get('msgstr') ?? '')?.[1]?.trim();
      catalogue.gettext = { language: header('Language'), pluralForms: header('Plural-Forms'), line };
      continue;
    }
    const forms = [...fields].flatMap(([name, text]) =>
      name.startsWith('msgstr[') ? [[name.slice(7, -1), { text, line }] as const] : [],
    );
    const entry: Translation = {
      name: cut(context === undefined ? id : `${context}: ${id}`, 60),
      line,
      isFuzzy,
      text: fields.get('msgstr') ?? forms.at(-1)?.[1].text,
      forms: plural === undefined ? undefined : new Map(forms),
      original: plural === undefined ? [id] : [id, plural],
    };
    const key = JSON.stringify([context, id, plural]);
    if (catalogue.entries.has(key)) catalogue.problems.push(duplicate(entry));
    catalogue.entries.set(key, entry);
  }
  return catalogue;
}

interface Leaf {
  path: string[];
  line: number;
  text?: string;
}

/** i18next's `key_one`, and Rails's `key: { one }`. */
const PLURAL_KEY = /^(.*?)(_ordinal)?[_\0](zero|one|two|few|many|other)$/s;
const METADATA = /^(@|\$schema$|_comment|\/\/)/;

const nameOf = ({ name }: MemberNode): string => (name.type === 'String' ? name.value : name.name);

function leavesOf(node: ValueNode, path: string[], problems: Catalogue['problems']): Leaf[] {
  if (node.type === 'Array')
    return node.elements.flatMap(({ value }, index) => leavesOf(value, [...path, `${index}`], problems));
  if (node.type !== 'Object') {
    return [{ path, line: node.loc.start.line, text: node.type === 'String' ? node.value : undefined }];
  }
  // Browser extensions and FormatJS keep notes for translators beside each message.
  const isDescribed = (message: string, notes: RegExp) =>
    path.length === 1 &&
    node.members.some((member) => nameOf(member) === message) &&
    node.members.every((member) => nameOf(member) === message || notes.test(nameOf(member)));
  const only = ['message', 'defaultMessage'].find((name) => isDescribed(name, /^(description|placeholders)$/));

  const seen = new Set<string>();
  return node.members.flatMap((member) => {
    const name = nameOf(member);
    if (METADATA.test(name) || (only && name !== only)) return [];
    if (seen.has(name)) problems.push(duplicate({ name: [...path, name].join('.'), line: member.loc.start.line }));
    seen.add(name);
    return leavesOf(member.value, [...path, name], problems);
  });
}

/** Keys such as `gender_other` are no plurals: those have a sibling for one, or only siblings that count. */
function pluralGroups(leaves: readonly Leaf[]): Set<string> {
  const texts = new Map(leaves.map(({ path, text }) => [path.join('\0'), text]));
  return new Set(
    [...texts].flatMap(([key, text = '']) => {
      const [, stem, ordinal = '', category] = PLURAL_KEY.exec(key) ?? [];
      const isPlural = category === 'other' && (texts.has(key.replace(/other$/, 'one')) || /\{\s*count\b/.test(text));
      return isPlural && !texts.has(key.replace(/other$/, 'three')) ? `${stem}${ordinal}\0` : [];
    }),
  );
}

/** `source` says which keys are plural forms; a source says so itself. */
export function catalogueFromJson(text: string, source?: Catalogue): Catalogue {
  const root = parseJson(text, 'jsonc');
  if (root.type !== 'Object') throw new Unreadable('It is not a JSON object of messages');
  const problems: Catalogue['problems'] = [];
  const leaves = leavesOf(root, [], problems);
  const groups = source?.entries ?? pluralGroups(leaves);

  const entries = new Map<string, Translation>();
  for (const { path, line, text } of leaves) {
    const key = path.join('\0');
    const [, stem = '', ordinal = '', category] = PLURAL_KEY.exec(key) ?? [];
    const group = `${stem}${ordinal}\0`;
    if (!category || !groups.has(group)) {
      entries.set(key, { name: path.join('.'), line, text });
      continue;
    }
    const name = `${stem}${ordinal}`.replaceAll('\0', '.');
    const entry = entries.get(group) ?? { name, line, text: '', forms: new Map(), isOrdinal: ordinal !== '' };
    entry.forms?.set(category, { text: text ?? '', line });
    if (category === 'other') entry.text = text;
    entries.set(group, entry);
  }
  return { entries, problems };
}
