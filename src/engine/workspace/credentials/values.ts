import querystring from 'node:querystring';
import { holdsCredentials } from '../../../repo/denylist.ts';
import { LOOKS_RANDOM, SECRET_NAME, SWITCH, secretsInUrls } from '../prepare/credentials.ts';

/** A value in a file that holds credentials. */
export interface Value {
  text: string;
  /** By its name or its look. Any other may be one all the same. */
  isSecret: boolean;
}

interface Setting {
  name: string;
  text: string;
  start: number;
}

export const isTemplate = (path: string): boolean => /\.(example|sample|template|dist)$/i.test(path);

// One reader for .env, INI, JSON, YAML, TOML, HCL and XML. A change's files come here too, so no pattern backtracks far.
const SETTINGS = [
  /(?<![\w.-])(?<name>[\w.-]+)["']?(?:[ \t]*(?:=>?|:)[ \t]*|[ \t]+)(?<quote>["'`])(?<text>(?:\\.|(?!\k<quote>)[^\\]){0,20000})\k<quote>/dg,
  /^[ \t#;-]{0,80}(?:export[ \t]+)?(?:[/@][^\s=]{0,200}:)?(?<name>\w[\w.-]*)[ \t]*(?:=[ \t]*|:[ \t]+)(?<text>[^\s"'`].*)/dgm,
  /<(?<name>\w+)>(?<text>[^\s<]+)<\//dg,
];

/** Formats that give a secret no name of its own. */
const UNNAMED: [path: RegExp, secret: RegExp][] = [
  [/[._]netrc$/, /\b(?:password|account)\s+"?(?<text>[^\s"]+)/dg],
  [/pgpass(\.conf)?$/, /^(?:[^:\n]*:){4}(?<text>.+)/dgm],
  [/htpasswd$/, /^[^:\n]*:(?<text>.+)/dgm],
  [/auth\.json$/, /"[\w-]+(?:[.:][\w-]+)+"\s*:\s*"(?<text>[^\s"]+)"/dg],
];
const COMPOSER_TOKENS = /"(bearer|\w+-(oauth|token))"\s*:\s*\{/;
/** A line of a key, or a file that is one token. */
const LONE_TOKEN = /^[ \t]*(?<text>[\w+/.-]{16,}={0,2})["']?\r?$/dgm;
const ONE_WORD = /^(?<text>[^\s=]+)\s*$/dg;
const PUBLIC_BLOCK = /-----BEGIN (CERTIFICATE|PUBLIC KEY)-----[\w\s+/=]*/g;

const MORE_SECRET_NAMES = /passphrase|(^|_)(pwd?|pin|salt)(_|$)/;
/** Such a name says something about a secret, and does not hold it. */
const ABOUT_A_SECRET =
  /_(ur[il]|endpoint|host|port|ttl|timeout|lifetime|expir[a-z]+(_in)?|type|length|size|file|path|dir|name|user(name)?|driver|method|provider|helper|store|header|prefix|algorithm|enabled|required|label|placeholder)$|^(public|partition|sort|primary|cache)_key$/;
const USUAL =
  /^(null|none|nil|undefined|test(ing)?|dev(elopment)?|prod(uction)?|staging|local|default|debug|example|secret|password|token|changeme|admin|root|user|guest|postgres(ql)?|mysql|sqlite3?|redis|database|disabled|enabled|required|optional|warning|verbose|console|utf8mb4|x+|\*+|\$[A-Z_]+|<.*>|\$?\{\{.*\}\}|(\w+:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?\/?)$/i;

function isSecretName(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_').toLowerCase();
  return (SECRET_NAME.test(words) || MORE_SECRET_NAMES.test(words)) && !ABOUT_A_SECRET.test(words);
}

const isHarmless = (text: string) => text.length < 4 || SWITCH.test(text) || USUAL.test(text);

function settingsIn(path: string, content: string): Setting[] {
  const text = content.replace(PUBLIC_BLOCK, (block) => ' '.repeat(block.length));
  const unnamed = UNNAMED.filter(
    ([name]) => name.test(path) && (!path.endsWith('.json') || COMPOSER_TOKENS.test(text)),
  ).map(([, secret]) => secret);
  if (holdsCredentials(path) || text.includes('PRIVATE KEY')) unnamed.push(LONE_TOKEN, ONE_WORD);
  return [...SETTINGS, ...unnamed].flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ groups, indices }) => ({
      name: groups?.name ?? 'secret',
      text: groups?.text?.trimEnd() ?? '',
      start: indices?.groups?.text?.[0] ?? 0,
    })),
  );
}

/** What a program may make of a value: with or without a comment, unescaped, line by line, and around its variables. */
function readingsOf(text: string): string[] {
  const whole = [text, text.replace(/(\s[#;]|#).*/s, ''), text.replace(/\\(["'\\/$:])/g, '$1')];
  const parts = whole.flatMap((each) => each.split(/\r?\n|\\n|\$\{[^{}]*\}/)).map((part) => part.trim());
  return [...new Set(parts)].filter((part) => !isHarmless(part) && !/^(-----|[[{|>]-?$)/.test(part));
}

/** npm, Docker and Kubernetes keep a password, or `user:password`, in base64. */
function decoded(text: string): string[] {
  const plain = /^[\w+/]{8,}={0,2}$/.test(text) ? Buffer.from(text, 'base64').toString('latin1') : '';
  return /^[!-~]{6,}$/.test(plain) ? [plain, plain.slice(plain.indexOf(':') + 1)] : [];
}

function passwordsInUrls(text: string): string[] {
  const inQueries = [...text.matchAll(/[?&;](\w+)=([^\s&;#"']+)/g)].flatMap(([, name = '', value = '']) =>
    isSecretName(name) ? value : [],
  );
  return [...secretsInUrls(text), ...inQueries].filter((each) => !isHarmless(each) && !each.includes('${'));
}

const NO_REAL_SECRETS =
  /(^|\/)(locales?|_locales|i18n|l10n|langs?|translations?|messages|_*(fixtures?|mocks?)_*|testdata)\//i;

/** In a template, a translation or a fixture, "password" is a label or an example, unless its value looks random. */
function namedSecrets(path: string, settings: Setting[]): Setting[] {
  const isProse = settings.filter(({ text }) => /\p{L} \p{L}/u.test(text)).length * 2 >= settings.length;
  const isLenient = isTemplate(path) || (!holdsCredentials(path) && (NO_REAL_SECRETS.test(path) || isProse));
  return settings.filter(({ name, text }) => {
    const readings = isSecretName(name) && !/^[[{]($|["\s])/.test(text) ? readingsOf(text) : [];
    return isLenient ? readings.some((each) => LOOKS_RANDOM.test(each)) : readings.length > 0;
  });
}

/** All that is worth hiding of an environment or key file, and only the secrets of any other. */
export function valuesIn(path: string, content: string): Value[] {
  const settings = settingsIn(path, content);
  const inUrls = passwordsInUrls(content).flatMap((each) => [each, querystring.unescape(each)]);
  const named = namedSecrets(path, settings).flatMap(({ text }) => readingsOf(text));
  const others = holdsCredentials(path) && !isTemplate(path) ? settings.flatMap(({ text }) => readingsOf(text)) : [];
  return [
    ...[...named, ...named.flatMap(decoded), ...inUrls].map((text) => ({ text, isSecret: true })),
    ...others
      .filter((text) => text.length >= 8 || (text.length >= 6 && /\d/.test(text) && /[a-z]/i.test(text)))
      .map((text) => ({ text, isSecret: LOOKS_RANDOM.test(text) })),
  ].filter(({ text }) => !isHarmless(text));
}

/** The file with an `x` for each character of its secrets, so that it still parses and its other settings hold. */
export function crossedOut(path: string, content: string): string {
  const characters = content.split('');
  for (const { text, start } of namedSecrets(path, settingsIn(path, content)))
    characters.fill('x', start, start + text.length);
  return passwordsInUrls(content).reduce(
    (text, password) =>
      ['//', ':', '='].reduce(
        (each, lead) => each.replaceAll(lead + password, lead + 'x'.repeat(password.length)),
        text,
      ),
    characters.join(''),
  );
}
