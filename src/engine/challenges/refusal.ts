import { isUtf8 } from 'node:buffer';
import { deniedBecause } from '../../repo/denylist.ts';
import { isRegular } from '../../repo/tree.ts';
import { plural } from '../../support/text.ts';
import type { Base } from '../base.ts';
import { formatOf } from '../formats/index.ts';
import { parseContent } from '../formats/protocol.ts';
import { languageOf } from '../languages/index.ts';
import { hitsOnBase, secretScanners } from '../scanners/listed.ts';
import { scanForSecrets } from '../secrets.ts';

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

export interface Withheld {
  status: 'withheld';
  /** Completes "… is withheld:". */
  reason: string;
  line?: number;
}

export const withheld = (reason: string, line?: number): Withheld => ({ status: 'withheld', reason, line });

/** Why agents may not read a file of the base, for any task type. */
export async function refusalToShow(base: Base, path: string): Promise<Withheld | undefined> {
  const name = ['refusal', path, ...secretScanners(base.config)];
  return refusalByName(base, path) ?? base.fact(name, () => refusalByContent(base, path));
}

export function refusalByName({ tree, config, settings }: Base, path: string): Withheld | undefined {
  const entry = tree.entries.get(path);
  const denied = deniedBecause(path, config);
  if (denied) return withheld(`it is on the denylist (${denied})`);
  if (!entry) return withheld('the base has no such file');
  if (!isRegular(entry)) return withheld('it is a link or a submodule');
  if (entry.size > settings.CONTRIB_MAX_RESPONSE_BYTES) {
    return withheld(`it is ${plural(entry.size, 'byte')}, over CONTRIB_MAX_RESPONSE_BYTES`);
  }
  return undefined;
}

async function refusalByContent(base: Base, path: string): Promise<Withheld | undefined> {
  const bytes = (await base.tree.read(path)) ?? Buffer.alloc(0);
  if (!isUtf8(bytes) || bytes.includes(0)) return withheld('it is not UTF-8 text');
  const source = { path, text: new TextDecoder().decode(bytes) };
  const sandbox = await base.sandbox();
  const [[secrets], analyses] = await Promise.all([
    scanForSecrets([source], sandbox),
    languageOf(path)?.analyse([source], { sandbox, tree: base.tree }),
  ]);

  const secret = secrets?.[0];
  if (secret) return withheld(`it holds what looks like a secret (${secret.kind})`, secret.line);
  const [leak] = await hitsOnBase(secretScanners(base.config), base, path);
  if (leak) return withheld(`it holds what looks like a secret (${leak.rule})`, leak.line);
  const detail = findServerDetails(source.text);
  if (detail) return withheld(detail.reason, detail.line);
  const format = formatOf(path);
  if (format) {
    const [answer] =
      format === 'markdown' ? [] : await parseContent([{ ...source, format, earlier: source.text }], sandbox);
    return answer?.status === 'invalid' ? withheld('it does not parse', answer.position?.line) : undefined;
  }
  if (!analyses) return undefined;
  const [analysis] = analyses;
  if (analysis?.status !== 'parsed') return withheld('it does not parse', analysis?.position?.line);
  const use = analysis.capabilities.find(({ capability }) => capability === 'environment');
  return use && withheld('it reads the environment', use.line);
}
