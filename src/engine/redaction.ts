import type { RepoConfig } from '../config/repo-config.ts';
import { type Change, textOf } from '../repo/change.ts';
import { mapStrings } from '../support/json.ts';
import { oneLine } from '../support/text.ts';
import type { Base } from './base.ts';
import type { Inspection } from './inspection.ts';
import type { GateResult, ReportedFinding } from './report.ts';
import { asSecrets, secretScanners } from './scanners/listed.ts';
import { maskSecrets, type SecretMatch } from './secrets.ts';
import { credentialsOf } from './workspace/credentials/index.ts';
import { maskedDeep, maskOf } from './workspace/credentials/mask.ts';

export type Redactor = Awaited<ReturnType<typeof redactorFor>>;

const EXCERPT_LENGTH = 200;

/** What one scanner found is masked even where another has failed. */
async function secretsOf(inspection: Inspection, config: RepoConfig) {
  const scans = await Promise.allSettled<SecretMatch[]>([
    inspection.secrets().then((files) => files.flatMap(({ before, after }) => [...before, ...after])),
    inspection.pastSecrets(),
    ...secretScanners(config).map(async (name) => {
      const { before, after } = await inspection.scanner(name);
      return [...before, ...after].flatMap(asSecrets);
    }),
  ]);
  return {
    secrets: scans.flatMap((scan) => (scan.status === 'fulfilled' ? scan.value : [])),
    isScanned: scans.every(({ status }) => status === 'fulfilled'),
  };
}

/** Keeps the secrets that a change holds, and the base's committed credentials, out of everything that is said about it. */
export async function redactorFor(change: Change, inspection: Inspection, { tree, config }: Base) {
  const [{ secrets, isScanned }, maskCommitted] = await Promise.all([
    secretsOf(inspection, config),
    // Runs need the same files, so where those cannot be read nothing has run.
    credentialsOf(tree).then(
      (credentials) => credentials.mask(change.files),
      () => maskOf([]),
    ),
  ]);
  const mask = (text: string) => maskSecrets(text, secrets);
  /** Masks every string in a JSON value. */
  const deep = <T>(value: T): T => maskedDeep(secrets.length === 0 ? value : mapStrings(value, mask), maskCommitted);

  const lines = new Map<string, string[]>();
  function withExcerpt(finding: ReportedFinding): ReportedFinding {
    const { file, line } = finding;
    const after = change.files.find(({ path }) => path === file)?.after;
    if (!isScanned || !after || !file || !line) return finding;
    if (!lines.has(file)) lines.set(file, textOf(after).split('\n'));
    // Masked before it is cut, or half of a secret could stay.
    const excerpt = oneLine(maskCommitted(mask(lines.get(file)?.[line - 1] ?? '')), EXCERPT_LENGTH);
    return excerpt ? { ...finding, excerpt } : finding;
  }

  return {
    /** For the change's own text. */
    content: isScanned ? mask : () => '(hidden, because it could not be scanned for secrets)',
    deep,
    /** As `deep`, and gives each finding the line that it points at. */
    gate: (result: GateResult): GateResult => deep({ ...result, findings: result.findings.map(withExcerpt) }),
  };
}
