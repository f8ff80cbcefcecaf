import { isGenerated, isPlaceholder, isStock, isStrongPassword, isWordy, withoutEscapes } from './looks.ts';
import { placeOf, type Span } from './span.ts';

const joined = (...parts: RegExp[]) => new RegExp(parts.map(({ source }) => `(?:${source})`).join(''), 'dgim');

const TELLING_NAME =
  /(?<password>pass(?:word|wd|phrase)|pwd|(?:[_.-]|db|smtp)pass)|secret|token|credentials?|_auth|(?:api|access|secret|private|signing|encryption|master|auth|app|client|licen[cs]e)[_-]?key(?:_base)?/;

/** After a closing quote or a type, perhaps. */
const ASSIGNS = /(?:\\?["'`]\]?)?(?:: ?(?:string|str))?[ \t]{0,40}(?::=|=>|[:=])/;
const IN_QUOTES = /\s{0,40}\\?(?<quote>["'`])(?<value>[^\s"'`\\]{8,1000})\\?\k<quote>/;

/** In .env, YAML, INI, a shell or a query. It has no brackets and ends its line or field, unlike most code. */
const BARE = /[ \t]{0,40}(?<value>[\w+/=!@#$%^*~.-]{8,1000})(?=[&"'`]|[ \t]{0,40}(?:$|#))/;

const ASSIGNMENTS = [
  joined(TELLING_NAME, ASSIGNS, IN_QUOTES),
  joined(/define\(\s?["']\w{0,40}?/, TELLING_NAME, /["'],/, IN_QUOTES),
  joined(TELLING_NAME, ASSIGNS, BARE),
  joined(/Bearer|Authorization["']?[:,=] ?["'`]?(?:Basic|Token)/, / (?<value>[\w+/=.~-]{20,1000})/),
];

export function findAssignedSecrets(text: string): Span[] {
  return ASSIGNMENTS.flatMap((pattern) => [...text.matchAll(pattern)].flatMap(spanOf));
}

function spanOf(match: RegExpExecArray): Span[] {
  const place = placeOf(match);
  const value = withoutEscapes(place.value);
  const { password, quote } = match.groups ?? {};
  if (
    value.length < 8 ||
    isPlaceholder(place.value) ||
    isStock(value) ||
    namesSomethingElse(value, quote !== undefined)
  )
    return [];
  const kind = password ? 'password' : 'key or token';
  if (isGenerated(value) || (password && isStrongPassword(value))) return [{ kind, certain: true, ...place }];
  const doubtful = password
    ? /\d/.test(value) && /[A-Za-z]/.test(value)
    : /secret/i.test(match[0]) && isStrongPassword(value);
  return doubtful ? [{ kind, certain: false, ...place }] : [];
}

/** An address, a path, a version, a password's hash, a regular expression, or the name of a variable. */
function namesSomethingElse(value: string, isQuoted: boolean): boolean {
  if (
    /:\/\/|^\.{1,2}\/|^~\/|^[\^~>=v]*\d+\.\d+\.|^\$(?:2[abxy]|argon2\w*)\$|^\^|\[\w-\w|^0x[\da-f]{40}$|[^ -~]/i.test(
      value,
    )
  )
    return true;
  const isName = isQuoted ? /^\/|^\w+(?:[._/:-]\w+)+$/ : /^[A-Za-z_$/][\w$./-]*$/;
  if (!isQuoted && /^[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)+$/.test(value) && value.length < 50) return true;
  return isName.test(value) && isWordy(value.replace(/\d{1,3}(?!\d)/, ''));
}
