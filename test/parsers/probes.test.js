// The readers that run in the sandbox. A slow one there ends at the time limit, but blames a sound file.
import { catalogueFromGettext, catalogueFromJson } from '../../probes/catalogues/catalogue.ts';
import { tagsOf } from '../../probes/catalogues/message.ts';
import { partsOf, readIcu } from '../../probes/catalogues/placeholders.ts';
import { readLlmsText } from '../../probes/contracts/llms.ts';
import { Unreadable } from '../../probes/shared/answers.ts';
import { withoutFrontMatter, withoutTemplateTags } from '../../probes/shared/html.ts';
import { tagsIn } from '../../src/engine/languages/javascript/probes/outline/doc-comments.ts';
import { documentedType, shapesOfType } from '../../src/engine/languages/php/probes/outline/types.ts';
import { decoded, describeParsers, words } from '../support/parsers.js';

describeParsers({
  'a gettext catalogue': {
    read: (text) => catalogueFromGettext(decoded(text)),
    refusesWith: Unreadable,
    sample: 'msgid ""\nmsgstr "Language: de\\n"\n\n#, fuzzy\nmsgid "One"\nmsgid_plural "Many"\nmsgstr[0] "Eins"\n',
    pieces: ['msgid ', 'msgstr ', 'msgstr[0] ', 'msgctxt ', '"', '""\n', '\\', '#,', '#~'],
  },
  'a JSON catalogue': {
    read: (text) => catalogueFromJson(decoded(text)),
    refusesWith: Unreadable,
    sample: '{\n"a": { "one": "Eins", "other": "Viele" },\n"b_one": "Eins"\n}\n',
    pieces: words('{ } [ ] " : , // "a": _one'),
  },
  'a message with placeholders and tags': {
    read: (text) => [readIcu(text), partsOf(text, { isIcu: false }), partsOf(text, { isIcu: true }), tagsOf(text)],
    pieces: words("{ } {{ , plural other # ' % %( $ : < > </ <b>"),
  },
  'llms.txt': {
    read: (text) => readLlmsText(decoded(text)),
    sample: '# Site\n\n> Summary\n\n## Docs\n\n- [Guide](/guide): how\n',
    pieces: ['# ', '> ', '- ', '[', '](', ')'],
  },
  'a JSDoc comment': {
    read: (text) => tagsIn(text),
    pieces: ['@param ', '@', '{', '}', '[', ']', '=', '.', '*'],
  },
  'a PHPDoc type': {
    read: (text) => [shapesOfType(text, () => []), documentedType(text, 'a')],
    pieces: ['@param ', '$a', 'array<', 'array{', '>', '}', '|', ',', '[]', '?', '(', 'int'],
  },
  'front matter and template tags': {
    read: (text) => withoutTemplateTags(withoutFrontMatter(text)),
    pieces: words('--- +++ {{ }} {% %} <% %> <? ?>'),
  },
});
