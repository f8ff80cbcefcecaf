import { sha256 } from '../../support/digest.ts';
import { plural } from '../../support/text.ts';
import { piecesOf, type SecretMatch } from '../scanners/secrets.ts';
import type { Finding, Gate } from './gate.ts';

/** A file with more doubts than this holds encoded data, and they are reported as one. */
const MAX_DOUBTS_IN_FILE = 5;

export const identityOfSecret = (secret: SecretMatch): string => sha256(piecesOf(secret).join(''));

export const secrets: Gate = {
  name: 'secrets',
  rejectCode: 'secrets',
  runsCode: false,
  async run({ inspection }) {
    const scanned = await inspection.secrets();
    const known = new Set(scanned.flatMap(({ before }) => before.map(identityOfSecret)));
    const isAdded = (secret: SecretMatch) => !known.has(identityOfSecret(secret));
    const findings = scanned.flatMap(({ file, after }) => findingsOfSecrets(file.path, after.filter(isAdded), 'adds'));
    const fileCount = scanned.filter(({ file }) => file.after).length;
    return { summary: `no secret added in ${plural(fileCount, 'file')}`, findings };
  },
};

type Verb = 'adds' | 'holds';

export function findingsOfSecrets(file: string, matches: SecretMatch[], verb: Verb): Finding[] {
  const doubts = matches.filter(({ certain }) => !certain);
  const groups = doubts.length > MAX_DOUBTS_IN_FILE ? [doubts] : doubts.map((each) => [each]);
  return [
    ...matches.filter(({ certain }) => certain).map((secret) => fault(file, secret, verb)),
    ...groups.flatMap((group) => doubt(file, group, verb)),
  ];
}

function fault(file: string, secret: SecretMatch, verb: Verb): Finding {
  const { kind, line, column } = secret;
  return {
    rule: 'secret',
    weight: 'fault',
    message: `It ${verb} ${/^([aeiou]|npm)/i.test(kind) ? 'an' : 'a'} ${kind}.`,
    mend: 'Take it out, of any commit that holds it too, and revoke it if it is real.',
    file,
    line,
    column,
    identity: identityOfSecret(secret),
  };
}

function doubt(file: string, group: SecretMatch[], verb: Verb): Finding[] {
  return group.slice(0, 1).map(({ kind, line, column }) => ({
    rule: 'possible_secret',
    weight: 'doubt',
    message:
      group.length > 1
        ? `It ${verb} ${plural(group.length, 'value')} that may be secrets, from here on.`
        : `It ${verb} what may be a secret: ${kind}.`,
    mend: 'Take it out if it is secret. If it is not, the owner can waive this finding.',
    file,
    line,
    column,
    identity: sha256(group.map(identityOfSecret).sort().join()),
  }));
}
