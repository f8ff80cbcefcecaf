import { type Change, textOf } from '../repo/change.ts';
import { oneLine } from '../support/text.ts';
import type { Inspection } from './inspection.ts';
import type { GateResult, ReportedFinding } from './report.ts';
import { maskSecrets } from './scanners/secrets.ts';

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

export async function redactorFor(change: Change, inspection: Inspection): Promise<Redactor> {
  const scanned = await inspection.secrets().catch(() => undefined);
  const secrets = scanned?.flatMap(({ before, after }) => [...before, ...after]) ?? [];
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
