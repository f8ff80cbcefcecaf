import type { RepoConfig } from '../config/repo-config.ts';
import { type Change, textOf } from '../repo/change.ts';
import { oneLine } from '../support/text.ts';
import type { Inspection } from './inspection.ts';
import type { GateResult, ReportedFinding } from './report.ts';
import { asSecrets } from './scanners/change.ts';
import { secretScanners } from './scanners/listed.ts';
import { maskSecrets, type SecretMatch } from './scanners/secrets.ts';

/** Keeps the secrets that a change holds out of everything that is said about it. */
export interface Redactor {
  /** For the change's own text. */
  content(text: string): string;
  /** Masks every string in a JSON value. */
  deep<T>(value: T): T;
  /** As `deep`, and gives each finding the line that it points at. */
  gate(result: GateResult): GateResult;
}

const EXCERPT_LENGTH = 200;

async function secretsOf(inspection: Inspection, config: RepoConfig): Promise<SecretMatch[]> {
  const [builtIn, ...listed] = await Promise.all([
    inspection.secrets(),
    ...secretScanners(config).map(inspection.scanner),
  ]);
  return [
    ...builtIn.flatMap(({ before, after }) => [...before, ...after]),
    ...listed.flatMap(({ before, after }) => [...before, ...after].flatMap(asSecrets)),
  ];
}

export async function redactorFor(change: Change, inspection: Inspection, config: RepoConfig): Promise<Redactor> {
  const scanned = await secretsOf(inspection, config).catch(() => undefined);
  const secrets = scanned ?? [];
  const mask = (text: string) => maskSecrets(text, secrets);
  const deep = <T>(value: T): T =>
    secrets.length === 0
      ? value
      : JSON.parse(JSON.stringify(value), (_, each) => (typeof each === 'string' ? mask(each) : each));

  const lines = new Map<string, string[]>();
  function withExcerpt(finding: ReportedFinding): ReportedFinding {
    const { file, line } = finding;
    const after = change.files.find(({ path }) => path === file)?.after;
    if (!scanned || !after || !file || !line) return finding;
    if (!lines.has(file)) lines.set(file, textOf(after).split('\n'));
    // Masked before it is cut, or half of a secret could stay.
    const excerpt = oneLine(mask(lines.get(file)?.[line - 1] ?? ''), EXCERPT_LENGTH);
    return excerpt ? { ...finding, excerpt } : finding;
  }

  return {
    content: scanned ? mask : () => '(hidden, because it could not be scanned for secrets)',
    deep,
    gate: (result) => deep({ ...result, findings: result.findings.map(withExcerpt) }),
  };
}
