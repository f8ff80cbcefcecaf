import type { MemberNode, ValueNode } from '@humanwhocodes/momoa';
import { parseJson } from '../shared/json.ts';
import { Unreadable } from '../shared/unreadable.ts';
import { type Catalogue, duplicate, type Entry } from './catalogue.ts';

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

  const entries = new Map<string, Entry>();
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
