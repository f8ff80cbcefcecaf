import { posix } from 'node:path';
import { allowedFiles } from '../../../repo/allowlist.ts';
import type { Base } from '../../base.ts';
import { formatOf } from '../../formats/index.ts';

/** A locale's name, as a folder, a file's name or the end of one: `de`, `pt_BR`, `sr@latin`, `messages.zh-Hant`. */
const NAME =
  /(?<=^|[/._-])([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?:@([a-z]+))?(?=\/|(?:\.\w+){1,2}$)/iy;
const MODIFIERS: Record<string, string> = { latin: 'Latn', cyrillic: 'Cyrl' };
const SCRIPT = /^(Latn|Cyrl|Han[st]|Arab|Deva|Guru|Mong|Tfng)?$/i;
const SOURCE_NAMES = ['en', 'en-US', 'en_US', 'en-us', 'en-GB', 'en_GB', 'default', 'source'];

interface Mention {
  locale: string;
  /** The path with another name in this one's place. */
  with(name: string): string;
}

/** Nearest the end of the path first. */
function mentionsIn(path: string): Mention[] {
  const mentions: Mention[] = [];
  for (let start = 0; start < path.length; start++) {
    const name = new RegExp(NAME);
    name.lastIndex = start;
    const [written, language = '', script = '', region, modifier = ''] = name.exec(path) ?? [];
    if (!written || language !== language.toLowerCase() || !SCRIPT.test(script)) continue;
    const [locale] = Intl.PluralRules.supportedLocalesOf(
      [language, script || MODIFIERS[modifier], region].filter(Boolean).join('-'),
    );
    if (!locale) continue;
    const [head, rest] = [path.slice(0, start), path.slice(start + written.length)];
    mentions.unshift({ locale, with: (other) => head + other + rest });
    start += written.length;
  }
  return mentions;
}

export const isCatalogue = (path: string): boolean => /\.(json|arb|po)$/i.test(path);

/** The locale that a path names. In `de/my.json`, beside the source `en/my.json`, that is `de`. */
export function localeOf(path: string, other = path): string | undefined {
  const shared = other === path ? [] : mentionsIn(other).map(({ locale }) => locale);
  const mentions = mentionsIn(path);
  return (mentions.find(({ locale }) => !shared.includes(locale)) ?? mentions[0])?.locale;
}

/** A gettext template in a folder above the catalogue, or in that folder's `templates`: its namesake, or the only one. */
function templateFor(path: string, paths: readonly string[]): string | undefined {
  const templates = paths.filter((each) => /\.pot$/i.test(each));
  const above = templates.filter((each) => path.startsWith(each.replace(/(templates\/(LC_MESSAGES\/)?)?[^/]+$/, '')));
  const namesake = above.findLast((each) => posix.parse(each).name === posix.parse(path).name);
  const isNamedByLocale = mentionsIn(posix.basename(path)).length > 0;
  return namesake ?? (isNamedByLocale && above.length === 1 ? above[0] : undefined);
}

const namedSourceOf = ({ tree, config }: Base, path: string): string | undefined =>
  allowedFiles(tree, config).find((file) => file.path === path)?.source;

/** The catalogue that `path` is translated from: the owner's choice, or else its English twin or its template. */
export function sourceOf(base: Base, path: string): string | undefined {
  const { entries } = base.tree;
  const twins = mentionsIn(path).flatMap((mention) => SOURCE_NAMES.map(mention.with));
  const twin = twins.find((each) => each !== path && entries.has(each));
  const isSource = twins.slice(0, 1).includes(path);
  const template = formatOf(path) === 'gettext' ? templateFor(path, [...entries.keys()]) : undefined;
  return namedSourceOf(base, path) ?? template ?? (isSource ? undefined : twin);
}
