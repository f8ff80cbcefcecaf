const CONNECTION_STRING = 'it holds a connection string';
const SERVER_PATH = 'it holds an absolute server path';

// A path starts a word: after a host's name or a dot, the same text is part of a URL or of a relative path.
const path = ({ source }: RegExp) => new RegExp(`(?:(?<![\\w./~}\\])*@-])|(?<=file://))(?:${source})`);

const RULES: [reason: string, pattern: RegExp][] = [
  // A scheme alone, as a parser holds it, names no server.
  [
    CONNECTION_STRING,
    /\b(?:postgres(?:ql)?|mysqlx?|mariadb|mongodb|rediss?|valkey|amqps?|mssql|sqlserver|oracle|cockroachdb|clickhouse|cassandra|couchdb|neo4j|nats|mqtts?|ldaps?|smtps?|memcached)(?:\+\w+)?:\/\/[\w:[/]/i,
  ],
  [CONNECTION_STRING, /\bjdbc:\w+:[\w/@]|\b(?:mysql|pgsql|sqlsrv):(?:host|dbname|server)=[\w.]|\bsqlite:\/\/\/\w/i],
  [
    CONNECTION_STRING,
    /\b(?:Server|Data Source|Host)=[\w.(][^;\n]{0,200};.{0,200}\b(?:Database|Initial Catalog|User Id|Uid)=/i,
  ],
  // `/home/…` and `/Users/…` need a second level, and the others a usual one, to differ from the routes of a site.
  [SERVER_PATH, path(/\/(?:home|Users)\/[\w.-]+\/[\w.]|\/(?:srv|opt|mnt)\/[\w.]|\/root\/[\w.]/)],
  [SERVER_PATH, path(/\/var\/(?:www|lib|log|run|opt|data|backups?|spool|cache|app)\b|\/etc\/[\w.]|\/run\/secrets\b/)],
  [SERVER_PATH, path(/\/usr\/(?:local|share|src)\/(?!bin\/)\w/)],
  [SERVER_PATH, /\b[A-Z]:(?:\\{1,2}|\/)(?:Users|inetpub|xampp|wamp\d*|www|srv|ProgramData)(?:\\{1,2}|\/)[\w.]/i],
];

/** What a file of the base would tell a stranger about the owner's servers. Not for submitted text. */
export function findServerDetails(text: string): { reason: string; line: number } | undefined {
  for (const [index, line] of text.split('\n').entries()) {
    const rule = RULES.find(([, pattern]) => pattern.test(line));
    if (rule) return { reason: rule[0], line: index + 1 };
  }
  return undefined;
}
