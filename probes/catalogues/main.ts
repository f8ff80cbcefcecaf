import type { CatalogueQuestion } from '../../src/engine/formats/protocol.ts';
import { capped } from '../shared/problems.ts';
import { serve } from '../shared/serve.ts';
import { orInvalid, Unreadable } from '../shared/unreadable.ts';
import { audit } from './audit.ts';
import type { Catalogue } from './catalogue.ts';
import { catalogueFromGettext } from './from-gettext.ts';
import { catalogueFromJson } from './from-json.ts';
import { scriptOf } from './scripts.ts';

const MAX_URLS = 2000;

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
  const isTranslation = locale?.split('-')[0] !== (question.sourceLocale?.split('-')[0] ?? 'en');
  const problems = audit(
    catalogue,
    source,
    { locale, script, isTranslation: isTranslation && locale !== undefined },
    isOwnSource,
  );
  const ids = [...source.entries.values()].flatMap(({ original }) => original ?? []).join('\n');
  const urlsIn = (all: string) =>
    [...new Set(all.match(/(?:\bhttps?:|(?<=["'(=]))\/\/[^\s"'<>()/{%]{1,200}/gi))].slice(0, MAX_URLS);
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
