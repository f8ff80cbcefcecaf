import { hash } from 'node:crypto';
import type { CatalogueQuestion, Problem } from '../../src/engine/formats/protocol.ts';
import { capped, cut, listed, orInvalid, Unreadable } from '../shared/answers.ts';
import { serve } from '../shared/serve.ts';
import {
  type Catalogue,
  catalogueFromGettext,
  catalogueFromJson,
  type Message,
  type Translation,
} from './catalogue.ts';
import { fitterFor, isPhrase, pluralRulesOf, scriptOf, wordsOf } from './locale.ts';
import { type Conventions, compareMessage, type Mismatch, withoutTags } from './message.ts';
import { ICU_ARGUMENT } from './placeholders.ts';

export interface Target {
  locale?: string;
  script?: string;
  /** False where the catalogue is in the source's own language, so that the same words are right. */
  isTranslation: boolean;
}

/** Programs evaluate the formula, so it may hold arithmetic on `n` and nothing else. */
const PLURAL_FORMS = /^nplurals\s*=\s*(\d+)\s*;\s*plural\s*=[n\d\s%=!<>&|?:()+*/-]+;?$/;

/** Single words may all be names. So many of them are not. */
const MOSTLY = { share: 0.5, of: 4 };

function problemOf(
  { name }: Translation,
  { text, line }: Partial<Message>,
  { what, weight = 'fault', ...more }: Mismatch,
): Problem {
  const identity = hash('sha1', JSON.stringify([name, text]));
  return { ...more, weight, message: `"${cut(name)}" ${what}.`, identity, line };
}

function sourceTextsOf({ text, forms, original }: Translation, isOwnSource: boolean): string[] {
  const written = forms && !original ? [...[...forms.values()].map((form) => form.text), text ?? ''] : [text ?? ''];
  // In a source catalogue of gettext, an id may be a key or the text itself.
  return original && (isOwnSource || forms || !text) ? original : written;
}

function formMismatch(entry: Translation, catalogue: Catalogue, { plurals }: Conventions): Mismatch | undefined {
  if (!entry.forms) return undefined;
  const selectors = [...entry.forms.keys()];
  if (!catalogue.gettext) {
    const lacking = plurals.lacking(selectors, entry.isOrdinal);
    return lacking.length > 0
      ? { rule: 'plural_forms', what: `lacks these plural forms: ${lacking.join(', ')}` }
      : undefined;
  }
  const wanted = Number(PLURAL_FORMS.exec(catalogue.gettext.pluralForms ?? '')?.[1] ?? plurals.count);
  if (selectors.length === wanted && selectors.every((each) => Number(each) < wanted)) return undefined;
  return { rule: 'plural_forms', what: `needs ${wanted} plural forms, from msgstr[0] on, and has ${selectors.length}` };
}

function headerProblems({ gettext, entries }: Catalogue, { plurals }: Conventions): Problem[] {
  if (!gettext) return [];
  const { pluralForms = '', line } = gettext;
  const count = PLURAL_FORMS.exec(pluralForms)?.[1];
  const isNeeded = [...entries.values()].some(({ forms }) => forms);
  const problem = (message: string): Problem[] => [
    { rule: 'plural_header', weight: 'fault', message, identity: pluralForms, line },
  ];
  if (count === undefined) {
    return pluralForms || isNeeded
      ? problem('The header needs Plural-Forms, as "nplurals=N; plural=arithmetic on n;".')
      : [];
  }
  const isTooFew = isNeeded && Number(count) < plurals.count;
  return isTooFew ? problem(`Plural-Forms has ${count} forms, and the language needs ${plurals.count}.`) : [];
}

/** All that is wrong with a catalogue. With `isOwnSource`, `source` is an earlier version of it. */
export function audit(catalogue: Catalogue, source: Catalogue, target: Target, isOwnSource: boolean): Problem[] {
  const sourceTexts = [...source.entries.values()].flatMap((entry) => sourceTextsOf(entry, isOwnSource));
  const conventions = {
    plurals: pluralRulesOf(target.locale),
    usesIcu: sourceTexts.some((text) => ICU_ARGUMENT.test(text)),
  };
  const fit = target.script ? fitterFor(target.script) : undefined;
  const problems = [...catalogue.problems, ...headerProblems(catalogue, conventions)];
  const count = { worded: 0, inOtherScript: 0 };

  function mismatchesOf(text: string, sources: string[], mayOmit: boolean): Mismatch[] {
    if (text.trim() === '') return sources.join('').trim() ? [{ rule: 'empty', what: 'is not translated' }] : [];
    const { mismatches, ...compared } = compareMessage(text, sources, mayOmit, conventions);
    const [prose, sourceProse] = [withoutTags(compared.prose), compared.sourceProse.map(withoutTags)];
    const { foreign = [], lacksOwnScript } = fit?.(prose, sourceProse.join(' ')) ?? {};
    const words = wordsOf(prose);
    count.worded += Number(words.length > 0);
    const mayBeName = lacksOwnScript === true && words.some((word) => /^\p{Lu}?\p{Ll}{3,}$/u.test(word));
    count.inOtherScript += Number(mayBeName);
    if (foreign.length > 0) {
      const what = `is not in the script of ${target.locale} (${target.script}): ${cut(foreign.join(' '), 40)}`;
      return [...mismatches, { rule: 'wrong_script', what }];
    }
    const isCopy = target.isTranslation && sourceProse.includes(prose) && (isPhrase(words) || mayBeName);
    const weight = isPhrase(words) ? 'doubt' : 'note';
    return isCopy ? [...mismatches, { rule: 'untranslated', weight, what: "is the source's own text" }] : mismatches;
  }

  for (const [key, wanted] of source.entries) {
    const entry = catalogue.entries.get(key);
    const report = (mismatch: Mismatch | undefined, message: Partial<Message> = entry ?? {}) =>
      mismatch && problems.push(problemOf(wanted, message, mismatch));
    if (!entry) report({ rule: 'missing_key', what: 'is missing', mend: 'Translate every key of the source.' });
    if (!entry || (wanted.text === undefined && entry.text === undefined)) continue;
    if (entry.isFuzzy) report({ rule: 'fuzzy', what: 'is marked fuzzy', mend: 'Check the text, and remove the flag.' });
    report(formMismatch(entry, catalogue, conventions));
    const forms = entry.forms ? [...entry.forms.values()] : [{ text: entry.text ?? '', line: entry.line }];
    for (const form of forms) {
      const mayOmit = forms.length > 1 && form.text !== entry.text;
      for (const each of mismatchesOf(form.text, sourceTextsOf(wanted, isOwnSource), mayOmit)) report(each, form);
    }
  }
  for (const [key, entry] of catalogue.entries) {
    const mismatch = {
      rule: 'extra_key',
      what: 'is no key of the source',
      mend: 'Take it out. Keys are not translated.',
    };
    if (!source.entries.has(key)) problems.push(problemOf(entry, entry, mismatch));
  }
  if (count.worded >= MOSTLY.of && count.inOtherScript > count.worded * MOSTLY.share) {
    const message = `${count.inOtherScript} of ${count.worded} messages have no letter in the script of ${target.locale} (${target.script}).`;
    problems.push({ rule: 'mostly_wrong_script', weight: 'fault', message, identity: '' });
  }
  return problems;
}

const read = (path: string, text: string, source?: Catalogue): Catalogue =>
  /\.pot?$/i.test(path) ? catalogueFromGettext(text) : catalogueFromJson(text, source);

const textsOf = ({ entries }: Catalogue): string =>
  [...entries.values()]
    .flatMap(({ text, forms }) => (forms ? [...forms.values()].map((form) => form.text) : text))
    .join('\n');

function localeInHeader(catalogue: Catalogue | undefined): string | undefined {
  const name = catalogue?.gettext?.language?.replace('_', '-') ?? '';
  return /^[a-z]{2,3}(-[A-Z]{2})?$/.test(name) ? name : undefined;
}

async function answer(question: CatalogueQuestion) {
  const { path, text, earlier, source: sourceFile } = question;
  const source = await orInvalid(() => read(sourceFile.path, sourceFile.text));
  if ('status' in source) throw new Unreadable(`Its source ${sourceFile.path} cannot be read: ${source.message}`);
  const catalogue = read(path, text, source);
  const before = await orInvalid(() => read(path, earlier ?? text, source));
  const habit = 'status' in before ? undefined : before;

  const locale = question.locale ?? localeInHeader(habit);
  const script = locale && scriptOf(locale, textsOf(habit?.entries.size ? habit : catalogue));
  const isOwnSource = sourceFile.path === path;
  const isTranslation = locale !== undefined && locale.split('-')[0] !== (question.sourceLocale?.split('-')[0] ?? 'en');
  const problems = audit(catalogue, source, { locale, script, isTranslation }, isOwnSource);
  const ids = [...source.entries.values()].flatMap(({ original }) => original ?? []).join('\n');
  const urlsIn = (all: string) => listed(all.match(/(?:\bhttps?:|(?<=["'(=]))\/\/[^\s"'<>()/{%]{1,200}/gi));
  return {
    status: 'parsed',
    locale,
    messages: source.entries.size,
    problems: capped(problems),
    urls: urlsIn(textsOf(catalogue)),
    sourceUrls: urlsIn(`${textsOf(source)}\n${ids}`),
  };
}

void serve<CatalogueQuestion>((question) => orInvalid(() => answer(question)));
