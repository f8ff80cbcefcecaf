import { parseGettext } from '../shared/gettext.ts';
import { cut } from '../shared/problems.ts';
import { type Catalogue, duplicate, type Entry } from './catalogue.ts';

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
    const entry: Entry = {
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
