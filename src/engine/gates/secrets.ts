import type { History } from '../../repo/change.ts';
import { sha256 } from '../../support/digest.ts';
import { plural } from '../../support/text.ts';
import type { PastSecret } from '../inspection.ts';
import { piecesOf, type SecretMatch } from '../secrets.ts';
import type { Finding, Gate } from './gate.ts';

/** A file with more doubts than this holds encoded data, and they are reported as one. */
const MAX_DOUBTS_IN_FILE = 5;

export const identityOfSecret = (secret: SecretMatch): string => sha256(piecesOf(secret).join(''));

export const secrets: Gate = {
  name: 'secrets',
  rejectCode: 'secrets',
  runsCode: false,
  async run({ change: { history }, inspection }) {
    const [scanned, past] = await Promise.all([inspection.secrets(), inspection.pastSecrets()]);
    const published = [...scanned.flatMap(({ before }) => before), ...past.filter(({ commit }) => !commit)];
    const known = new Set(published.map(identityOfSecret));
    const isAdded = (secret: SecretMatch) => !known.has(identityOfSecret(secret));
    const findings = scanned.flatMap(({ file, after }) => findingsOfSecrets(file.path, after.filter(isAdded), 'adds'));
    const present = new Set(scanned.flatMap(({ after }) => after.map(identityOfSecret)));
    const gone = past.filter((secret) => isAdded(secret) && !present.has(identityOfSecret(secret)));
    const files = plural(scanned.filter(({ file }) => file.after).length, 'file');
    return {
      summary: `no secret added in ${files}${history ? ` or ${plural(history.messages.length, 'commit')}` : ''}`,
      findings: [...findings, ...findingsInHistory(gone), ...unreadOf(history)],
    };
  },
};

/** Each secret at the first commit that has it. Its fingerprint is the one that it had while the file held it. */
function findingsInHistory(secrets: PastSecret[]): Finding[] {
  const first = new Map(secrets.toReversed().map((secret) => [identityOfSecret(secret), secret]));
  const distinct = secrets.filter((secret) => first.get(identityOfSecret(secret)) === secret);
  return [...new Set(distinct.map(({ path }) => path))].flatMap((file) =>
    groupsOf(distinct.filter(({ path }) => path === file)).map((group): Finding => {
      const [{ commit = '', line: was, certain }] = group;
      const { line: _, column: __, ...finding } = findingOf(file, group, 'adds');
      const name = commit.slice(0, 12);
      const where = file
        ? `Commit ${name} adds ${whatIs(group)}, at line ${was}`
        : `The message of commit ${name} holds ${whatIs(group)}`;
      return {
        ...finding,
        // Messages often quote the random ids of builds and links.
        weight: file || certain ? finding.weight : 'note',
        message: `${where}, and a merge would publish it.`,
        mend: `Rewrite the branch without it (git rebase -i ${name}^), and revoke it if it is real.`,
      };
    }),
  );
}

function unreadOf(history: History | undefined): Finding[] {
  if (!history?.unread) return [];
  const { reason, mend } = history.unread;
  const message = `Not all of the branch's history was scanned for secrets: ${reason}.`;
  // A waiver holds for these commits, and not for later ones.
  return [{ rule: 'history_unread', weight: 'doubt', message, mend, identity: history.messages.at(-1)?.commit }];
}

type Verb = 'adds' | 'holds';

/** What is reported as one finding. */
type Group<Match = SecretMatch> = [Match, ...Match[]];

export function findingsOfSecrets(file: string, matches: SecretMatch[], verb: Verb): Finding[] {
  return groupsOf(matches).map((group) => findingOf(file, group, verb));
}

function groupsOf<Match extends SecretMatch>(matches: Match[]): Group<Match>[] {
  const alone = (match: Match): Group<Match> => [match];
  const doubts = matches.filter(({ certain }) => !certain);
  const [first, ...rest] = doubts;
  const grouped: Group<Match>[] = first && doubts.length > MAX_DOUBTS_IN_FILE ? [[first, ...rest]] : doubts.map(alone);
  return [...matches.filter(({ certain }) => certain).map(alone), ...grouped];
}

function whatIs([{ kind, certain }, ...rest]: Group): string {
  if (certain) return `${/^([aeiou]|npm)/i.test(kind) ? 'an' : 'a'} ${kind}`;
  return rest.length > 0 ? `${plural(rest.length + 1, 'value')} that may be secrets` : `what may be a secret: ${kind}`;
}

function findingOf(file: string | undefined, group: Group, verb: Verb): Finding {
  const [first] = group;
  const message = `It ${verb} ${whatIs(group)}${group.length > 1 ? ', from here on' : ''}.`;
  const place = { message, file, line: first.line, column: first.column };
  if (first.certain) {
    const mend = 'Take it out, of any commit that holds it too, and revoke it if it is real.';
    return { rule: 'secret', weight: 'fault', ...place, mend, identity: identityOfSecret(first) };
  }
  const mend = 'Take it out if it is secret. If it is not, the owner can waive this finding.';
  const identity = sha256(group.map(identityOfSecret).sort().join());
  return { rule: 'possible_secret', weight: 'doubt', ...place, mend, identity };
}
