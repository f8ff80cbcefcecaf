import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseGettext } from '../../probes/shared/gettext.ts';
import { repoConfigSchema } from '../../src/config/repo-config.ts';
import { readCatalogues } from '../../src/engine/formats/protocol.ts';
import { i18nCheck, localeOf, sourceOf } from '../../src/engine/gates/i18n-check/index.ts';
import { rulesIn, savedOnWindows, table } from '../support/content.js';
import { testSandbox } from '../support/sandbox.js';
import { findingsOf } from '../support/static-gates.js';

const [PLACEHOLDERS, PLURAL, SCRIPT, MARKUP] = ['placeholders', 'plural_forms', 'wrong_script', 'markup'].map(
  (rule) => `${rule}:fault`,
);
const json = (value) => JSON.stringify(typeof value === 'string' ? { key: value } : value);
const files = '{n, plural, one {# file} other {# files}}';
const counted = { file_one: '{{count}} file', file_other: '{{count}} files' };
const link = 'Read <a href="/terms" title="Terms">the terms</a>';

const messages = [
  ['nested keys', 'de', { a: { b: 'Yes', list: ['One'] } }, { a: { list: ['Eins'], b: 'Ja' } }],
  [
    'a missing and an extra key',
    'de',
    { a: { b: 'Yes' } },
    { a: { c: 'Ja' } },
    ['missing_key:fault', 'extra_key:fault'],
  ],
  ['an empty text', 'de', 'Yes', ' ', 'empty:fault'],
  [
    'notes for translators',
    'de',
    { '@a': { x: 'y' }, a: { message: 'Yes', description: 'Why' } },
    { a: { message: 'Ja' } },
  ],
  ['a translated placeholder', 'ru', 'Hello, {name}', 'Привет, {имя}', PLACEHOLDERS],
  ['double braces with spaces', 'de', 'Hi {{name}}', 'Hallo {{ name }}'],
  ['half of the braces', 'de', 'Hi {{name}}', 'Hallo {name}', PLACEHOLDERS],
  ['printf, reordered by number', 'de', '%s has %d', '%2$d hat %1$s'],
  ['printf, reordered without', 'de', '%s has %d', '%d hat %s', PLACEHOLDERS],
  ['named printf', 'de', '%(who)s left', '%(wer)s ging', PLACEHOLDERS],
  ['percent signs and colons', 'de', '100% sure: %s', '100%ig sicher :so %s'],
  ['an apostrophe outside ICU', 'fr', 'The {thing}', "L'{thing}"],
  [
    'an apostrophe that quotes in ICU',
    'fr',
    { a: 'The {thing}', b: files },
    { a: "L'{thing}", b: '{n, plural, one {# fichier} other {# fichiers}}' },
    PLACEHOLDERS,
  ],
  ['Russian plurals', 'ru', files, '{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла}}'],
  ['English plurals in Russian', 'ru', files, '{n, plural, one {# файл} other {# файлов}}', PLURAL],
  ['an exact number for one', 'de', files, '{n, plural, =1 {Eine Datei} other {# Dateien}}'],
  ['no plurals in Japanese', 'ja', files, '{n}個のファイル'],
  ['a translated category', 'de', files, '{n, plural, eins {# Datei} other {# Dateien}}', PLURAL],
  ['a lost number', 'de', files, '{n, plural, one {Datei} other {Dateien}}', PLACEHOLDERS],
  ['broken ICU', 'de', files, '{n, plural, one {# Datei} other {# Dateien}', 'message_syntax:fault'],
  [
    'a translated case',
    'de',
    '{g, select, male {He} other {They}}',
    '{g, select, mann {Er} other {Sie}}',
    PLACEHOLDERS,
  ],
  [
    'plurals as keys',
    'pl',
    counted,
    { file_one: 'plik', file_few: '{{count}} pliki', file_many: '{{count}} plików', file_other: '{{count}} pliku' },
  ],
  ['too few of them', 'pl', counted, { file_one: 'plik', file_other: '{{count}} pliku' }, PLURAL],
  ['a key that only ends like one', 'pl', { sex_other: 'Other' }, { sex_other: 'Inna' }],
  ['a translated title', 'de', link, "Lies <a title='Regeln' href='/de/terms'>die Regeln</a>"],
  ['a lost tag', 'de', 'Be <0>bold</0>', 'Sei mutig', 'tags:fault'],
  ['a word in brackets', 'de', 'Usage: cp <file>', 'Aufruf: cp <Datei>'],
  ['an injected element', 'de', 'Hello', 'Hallo <img src=x onerror=alert(1) ', MARKUP],
  ['an injected handler', 'de', link, 'Lies <a href="/terms" title="x" onclick="x()">sie</a>', MARKUP],
  ['a link that runs script', 'de', link, 'Lies <a href="javascript:x()" title="x">sie</a>', MARKUP],
  ['Chinese for Russian', 'ru', 'Goodbye', '现在再见了朋友', SCRIPT],
  ['one Chinese word in it', 'ru', 'Goodbye, friend', 'До свидания, 朋友', SCRIPT],
  ['English for Russian', 'ru', 'Save changes', 'Save changes', SCRIPT],
  ['Russian for German', 'de', 'Settings', 'Настройки', SCRIPT],
  [
    'names, codes and numbers',
    'ru',
    { a: 'Google Drive', b: 'Sign in with GitHub', c: 'PDF, 5 MB', d: '{a} / {b}', e: 'Japanese', f: 'npm install' },
    { a: 'Google Drive', b: 'Войти через GitHub', c: 'PDF, 5 MB', d: '{a} / {b}', e: '日本語', f: 'npm install' },
    ['untranslated:note', 'untranslated:note'],
  ],
  ['a long name', 'ru', 'Acme Cloud for Teams', 'Acme Cloud for Teams', 'untranslated:note'],
  ['Latin Serbian', 'sr-Latn', 'Save changes', 'Sačuvaj izmene'],
  ['Cyrillic for it', 'sr-Latn', 'Save changes', 'Сачувај измене', SCRIPT],
  ['traditional Chinese', 'zh-Hant', 'Account settings', '帳戶與通知設定'],
  ['simplified for it', 'zh-Hant', 'Account settings', '账户与通知设置', SCRIPT],
  ['three scripts of Japanese', 'ja', 'Save the user', 'ユーザーを保存する'],
  ['Korean for Japanese', 'ja', 'Save', '저장하기', SCRIPT],
  ['a copy of the source', 'de', 'Save your changes', 'Save your changes', 'untranslated:doubt'],
].map(([name, locale, source, text, gives]) => ({
  name,
  locale,
  gives,
  path: 'x.json',
  text: json(text),
  source: { path: 'en.json', text: json(source) },
}));

const RULE = 'nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2);';
const po = (body, rule = RULE) => `msgid ""\nmsgstr ""\n"Language: ru\\n"\n"Plural-Forms: ${rule}\\n"\n\n${body}\n`;
const plural = (...forms) =>
  `msgid "%d file"\nmsgid_plural "%d files"\n${forms.map((form, index) => `msgstr[${index}] "${form}"`).join('\n')}`;
const open = 'msgid "Open %s"\nmsgstr ""\n"Открыть "\n"%s"';

const gettext = [
  [
    'a complete catalogue',
    po(
      `${open}\n\nmsgctxt "menu"\n${open}\n\n${plural('%d файл', '%d файла', '%d файлов')}\n\n#, fuzzy\n#~ msgid "Old"`,
    ),
  ],
  ['a fuzzy entry', po(`#, fuzzy, c-format\n${open}`), 'fuzzy:fault'],
  ['an entry twice', po(`${open}\n\n${open}`), 'duplicate_key:fault'],
  ['too few forms', po(plural('%d файл', '%d файлов')), PLURAL],
  ['a header with too few', po(plural('%d файл', '%d файлов'), 'nplurals=2; plural=n!=1;'), 'plural_header:fault'],
  ['code in the header', po(open, 'nplurals=3; plural=run();'), 'plural_header:fault'],
  ["the header's language", po('msgid "Open it now"\nmsgstr "今すぐ開く"'), SCRIPT],
].map(([name, text, gives]) => ({
  name: `gettext: ${name}`,
  gives,
  path: 'x.po',
  text: text.replaceAll('\n', '\r\n'),
  source: { path: 'x.po', text },
}));

describe('catalogues', () => {
  const twice = {
    ...messages[2],
    name: 'a key twice',
    text: '{"key":"Ja",\n"key":"Doch"}',
    gives: 'duplicate_key:fault',
    line: 2,
  };
  table([...messages, twice, ...gettext], async (rows) =>
    (await readCatalogues(rows, await testSandbox())).map((answer) => answer.problems),
  );

  test('gettext strings are read back as they were written', () => {
    const quoted = (text) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n"\n"')}"`;
    const text = fc.string({ unit: fc.constantFrom('a', 'я', '"', '\\', '\n', ' ', '#', 'n') });
    const property = fc.property(text, text, (id, translation) => {
      const [{ fields }] = parseGettext(`msgid ${quoted(id)}\nmsgstr ${quoted(translation)}\n`);
      expect([...fields.values()]).toEqual([id, translation]);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('i18n_check', () => {
  test.each([
    ['locales/ru.json', 'locales/en.json', 'ru'],
    ['public/locales/pt_BR/my.json', 'public/locales/en/my.json', 'pt-BR'],
    ['i18n/messages.zh-Hant.json', 'i18n/messages.en-US.json', 'zh-Hant'],
    ['l10n/app_de.arb', 'l10n/app_en.arb', 'de'],
    ['locale/sr@latin/LC_MESSAGES/app.po', 'locale/app.pot', 'sr-Latn'],
    ['locale/de/LC_MESSAGES/app.po', 'locale/templates/LC_MESSAGES/app.pot', 'de'],
    ['po/uk.po', 'po/tool.pot', 'uk'],
  ])('%s is translated from %s', (path, source, locale) => {
    const base = {
      tree: { entries: new Map([path, source, 'en.json'].map((each) => [each, {}])) },
      config: repoConfigSchema.parse({}),
    };
    expect([sourceOf(base, path), localeOf(path, source)]).toEqual([source, locale]);
  });

  test('an old mistake is only listed, but an old gap must be filled', async () => {
    const base = {
      'l/en.json': savedOnWindows(json({ a: 'Hi {x}', b: 'Yes', c: 'No' })),
      'l/de.json': json({ a: 'Hallo' }),
    };
    const after = savedOnWindows(JSON.stringify({ b: 'Ja, siehe https://new.example', a: 'Hallo' }, null, '\t'));
    const findings = await findingsOf(i18nCheck, base, { 'l/de.json': after });
    expect(rulesIn(findings)).toEqual(['missing_key:fault', 'new_host:doubt', 'placeholders:note']);
  });
});
