import { isGenerated, isPlaceholder, isStock, isStrongPassword, withoutEscapes } from './looks.ts';
import { placeOf, type Span } from './span.ts';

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
