import { sha256 } from '../../support/digest.ts';
import { plural } from '../../support/text.ts';
import { piecesOf, type SecretMatch } from '../scanners/secrets.ts';
import type { Finding, Gate } from './gate.ts';

/** A file with more doubts than this holds encoded data, and they are reported as one. */
const MAX_DOUBTS_IN_FILE = 5;

const identityOf = (secret: SecretMatch): string => sha256(piecesOf(secret).join(''));

export const secrets: Gate = {
  name: 'secrets',
  rejectCode: 'secrets',
  runsCode: false,
  async run({ inspection }) {
    const scanned = await inspection.secrets();
    const known = new Set(scanned.flatMap(({ before }) => before.map(identityOf)));
    const findings = scanned.flatMap(({ file, after }) => {
      const added = after.filter((secret) => !known.has(identityOf(secret)));
      const doubts = added.filter(({ certain }) => !certain);
      return [
        ...added.filter(({ certain }) => certain).map((secret) => fault(file.path, secret)),
        ...(doubts.length > MAX_DOUBTS_IN_FILE ? [doubts] : doubts.map((each) => [each])).flatMap((group) =>
          doubt(file.path, group),
        ),
      ];
    });
    const fileCount = scanned.filter(({ file }) => file.after).length;
    return { summary: `no secret added in ${plural(fileCount, 'file')}`, findings };
  },
};

function fault(file: string, secret: SecretMatch): Finding {
  const { kind, line, column } = secret;
  return {
    rule: 'secret',
    weight: 'fault',
    message: `It adds ${/^([aeiou]|npm)/i.test(kind) ? 'an' : 'a'} ${kind}.`,
    mend: 'Take it out, of any commit that holds it too, and revoke it if it is real.',
    file,
    line,
    column,
    identity: identityOf(secret),
  };
}

function doubt(file: string, group: SecretMatch[]): Finding[] {
  return group.slice(0, 1).map(({ kind, line, column }) => ({
    rule: 'possible_secret',
    weight: 'doubt',
    message:
      group.length > 1
        ? `It adds ${plural(group.length, 'value')} that may be secrets, from here on.`
        : `It adds what may be a secret: ${kind}.`,
    mend: 'Take it out if it is secret. If it is not, the owner can waive this finding.',
    file,
    line,
    column,
    identity: sha256(group.map(identityOf).sort().join()),
  }));
}
