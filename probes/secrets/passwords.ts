import {
  isGenerated,
  isPlaceholder,
  isStock,
  isStrongPassword,
  isWordy,
  placeOf,
  type Span,
  withoutEscapes,
} from './looks.ts';

const URL_WITH_PASSWORD =
  /:(?<=(?<scheme>[a-z][a-z\d+]{1,30}):)\\?\/\\?\/(?<user>[^\s:/'"`]{0,100}):(?!\d{1,5}[?#])(?<value>[^\s/'"`]{4,200})@(?<host>[\w.[\]${}-]{1,255})/dgi;

/** As in `Server=db;User Id=app;Password=…`. */
const PASSWORD_FIELD =
  /(?:Server|Data Source|Host|Endpoint|AccountName)=[^\n'"`]{1,300}?[; ](?:Password|Pwd|AccountKey|SharedAccessKey)=(?<value>[^\s;'"`]{4,200})/dgi;

const SERVICE_SCHEME =
  /^(?:postgres|mysql|maria|mongo|redis|valkey|amqp|mssql|sqlserver|oracle|cockroach|clickhouse|cassandra|couch|neo4j|nats|mqtt|ldap|smtp|imap)/i;
const LOCAL_HOST = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|host(?:name)?|\[.*)$/i;
const EXAMPLE_HOST = /^[^.]*$|(?:^|\.)(?:example|test|invalid|localhost|domain|host|foo|site)(?:\.\w+)?$/i;
const STOCK_PASSWORD = /^(?:(?:my|your|the|some|db)[_-]?)?(?:pass(?:word|wd)?|secret|changeme|test|example|token)$/i;

export function findUrlPasswords(text: string): Span[] {
  const inUrls = [...text.matchAll(URL_WITH_PASSWORD)].flatMap((match) => {
    const { scheme = '', user = '', value = '', host = '' } = match.groups ?? {};
    if (value === user && !isGenerated(value)) return [];
    return SERVICE_SCHEME.test(scheme) ? serviceSpan(match, LOCAL_HOST.test(host)) : webSpan(match, host);
  });
  return [...inUrls, ...[...text.matchAll(PASSWORD_FIELD)].flatMap((match) => serviceSpan(match, false))];
}

/** Any password for a database counts, but a weak one for the machine itself is most often a test's. */
function serviceSpan(match: RegExpExecArray, isLocal: boolean): Span[] {
  const { value, start } = placeOf(match);
  if (isPlaceholder(value) || STOCK_PASSWORD.test(value) || (isLocal && isStock(value))) return [];
  const certain = !isLocal || isStrongPassword(value) || isGenerated(value);
  return [{ kind: 'password in a connection string', certain, value, start }];
}

/** URL parsers are tested with made-up logins, so on the web the password itself has to look real. */
function webSpan(match: RegExpExecArray, host: string): Span[] {
  const { value, start } = placeOf(match);
  const plain = withoutEscapes(value);
  if (isPlaceholder(value) || isStock(plain) || value === 'x-oauth-basic') return [];
  const isExample = EXAMPLE_HOST.test(host) || LOCAL_HOST.test(host);
  const certain = isGenerated(plain) || (!isExample && isStrongPassword(plain));
  const doubtful = isExample ? plain.length >= 12 && isStrongPassword(plain) : plain.length >= 6;
  return certain || doubtful ? [{ kind: 'password in a URL', certain, value, start }] : [];
}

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
