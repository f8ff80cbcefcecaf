import type { ScannerName } from '../config/repo-config.ts';
import { changeBetween } from '../repo/change-between.ts';
import type { Repository } from '../repo/repository.ts';
import { MODE, readTree, type Tree } from '../repo/tree.ts';
import type { Base } from './base.ts';
import { capabilityFindings } from './gates/dangerous/index.ts';
import { findingOfHit, REMOVE_SECRET } from './gates/dangerous/scanned.ts';
import type { Finding } from './gates/gate.ts';
import { findingsOfSecrets, identityOfSecret } from './gates/secrets.ts';
import { inspect } from './inspection.ts';
import type { GateName } from './report.ts';
import { roleOf } from './roles.ts';
import { asSecrets, openScanner, repeats, secretScanners } from './scanners/listed.ts';
import { type Hit, newAmong } from './scanners/scanner.ts';
import { maskSecrets, piecesOf, type SecretMatch, scanForSecrets } from './secrets.ts';
import { fingerprintOf } from './verdict.ts';
import { type PlacedFile, readInBatches } from './workspace/write-tree.ts';

interface Secrets {
  builtIn: { file: string; match: SecretMatch }[];
  listed: { name: ScannerName; hit: Hit }[];
}

const LARGE_BYTES = 1024 * 1024;

/** Such as a film or a font. */
export const isAsset = ({ content }: PlacedFile): boolean => content.length > LARGE_BYTES && content.includes(0);

/** The secrets in some files of a tree, by the built-in scan and by each listed scanner that looks for them. */
async function secretsIn(repo: Repository, base: Base, tree: Tree, paths: readonly string[]): Promise<Secrets> {
  const names = secretScanners(base.config);
  const scanners = await Promise.all(names.map(async (name) => ({ name, scanner: await openScanner(name, base) })));
  // A change cannot hide anything there, since the file is the base's own.
  const isOldAsset = (file: PlacedFile) =>
    isAsset(file) && base.tree.entries.get(file.path)?.oid === tree.entries.get(file.path)?.oid;

  const found: Secrets = { builtIn: [], listed: [] };
  for await (const batch of readInBatches(repo, tree, paths)) {
    const files = batch.filter((file) => file.mode !== MODE.submodule && !isOldAsset(file));
    const texts = files.map(({ path, content }) => ({ path, text: new TextDecoder().decode(content) }));
    const [matches, ...hits] = await Promise.all([
      scanForSecrets(texts, await base.sandbox(), base.settings.SECOPS_SCAN_TIMEOUT_MS),
      ...scanners.map(async ({ name, scanner }) => (await scanner.scan(files)).map((hit) => ({ name, hit }))),
    ]);
    found.builtIn = found.builtIn.concat(
      files.flatMap(({ path }, index) => (matches[index] ?? []).map((match) => ({ file: path, match }))),
    );
    found.listed = found.listed.concat(hits.flat());
  }
  return found;
}

interface ScanRequest {
  /** Gives the settings, the waivers and what counts as old. Its commit is the one that `commit` builds on. */
  base: Base;
  commit: string;
}

interface ScanFinding {
  /** `secrets` or `dangerous` for the built-in scans, or a listed scanner's name. */
  scanner: string;
  /** Secrets are masked in it. */
  message: string;
  mend?: string;
  /** From the root of the repository. */
  file: string;
  line: number;
  /** What an owner lists under `waive`; the same as in a check's report. */
  fingerprint: string;
  isSecret: boolean;
  isNew: boolean;
  isWaived: boolean;
  /** A secret, or a new fault, that is not waived. */
  blocking: boolean;
}

interface Scan {
  /** Those that block come first. */
  findings: ScanFinding[];
  /** Every scan that ran, the built-in ones too. */
  scanners: string[];
  /** The flagged secrets themselves, one line each. They must not be logged or shown. */
  literals: string[];
}

/** The usual fix for a secret is to read it from outside, and to set it in a test. That must not block in its turn. */
const mayBeFix = ({ rule, file = '' }: Finding): boolean =>
  ['environment', 'file_read', 'host'].includes(rule) || (rule === 'global_change' && roleOf(file) === 'test');

type Found = Pick<ScanFinding, 'scanner' | 'isSecret' | 'isNew'> & { gate: GateName; finding: Finding };

function secretFindings(now: Secrets, before: Secrets, changed: ReadonlySet<string>): Found[] {
  const known = new Set([
    ...before.builtIn.map(({ match }) => identityOfSecret(match)),
    ...before.listed.map(({ hit }) => hit.identity),
  ]);
  const isNew = (file: string, identity = '') => changed.has(file) && !known.has(identity);
  const matchesIn = (path: string) => now.builtIn.flatMap(({ file, match }) => (file === path ? match : []));
  const listed = now.listed.filter(({ hit }) => !repeats(hit, matchesIn(hit.file)));

  const builtIn = [...new Set(now.builtIn.map(({ file }) => file))].flatMap((file) => {
    const worthSaying = matchesIn(file).filter(
      (match) =>
        match.certain ||
        (isNew(file, identityOfSecret(match)) && !listed.some(({ hit }) => hit.literals?.includes(match.value))),
    );
    return findingsOfSecrets(file, worthSaying, 'holds').map((finding): Found => {
      const isSecret = finding.weight === 'fault';
      return {
        gate: 'secrets',
        scanner: 'secrets',
        finding: isSecret ? { ...finding, mend: REMOVE_SECRET } : finding,
        isSecret,
        isNew: isNew(file, finding.identity),
      };
    });
  });
  return [
    ...builtIn,
    ...listed.map(({ name, hit }): Found => {
      const finding = findingOfHit(name, hit, (text) => text);
      return { gate: 'dangerous', scanner: name, finding, isSecret: true, isNew: isNew(hit.file, hit.identity) };
    }),
  ];
}

/** Scans a commit's files, never its history: all of them for secrets, and those that differ from the base for the rest. */
export async function scanCommit(repo: Repository, { base, commit }: ScanRequest): Promise<Scan> {
  const { secops, waive } = base.config;
  const tip = await readTree(repo, commit);
  const change = await changeBetween(repo, base.tree.commit, commit);
  const changed = new Set(change.files.map(({ path }) => path));
  const inspection = inspect(change, base);

  const now = await secretsIn(repo, base, tip, [...tip.entries.keys()]);
  const revised = change.files.flatMap(({ path, before }) => (before ? path : []));
  const before = await secretsIn(repo, base, base.tree, revised);
  const flagged = [now, before].flatMap(({ builtIn, listed }) => [
    ...builtIn.flatMap(({ file, match }) => (match.certain || changed.has(file) ? match : [])),
    ...listed.flatMap(({ hit }) => asSecrets(hit)),
  ]);
  const mask = (text: string) => maskSecrets(text, flagged);

  const found = secretFindings(now, before, changed);
  for (const finding of await capabilityFindings({ change, base, inspection, sandbox: await base.sandbox() })) {
    const weighed: Finding = mayBeFix(finding) ? { ...finding, weight: 'note' } : finding;
    found.push({ gate: 'dangerous', scanner: 'dangerous', finding: weighed, isSecret: false, isNew: true });
  }
  for (const scanner of secops.scanners.filter((name) => !secretScanners(base.config).includes(name))) {
    const { before, after } = await inspection.scanner(scanner);
    const added = new Set(newAmong(after, before));
    for (const hit of after) {
      const finding = findingOfHit(scanner, hit, mask);
      found.push({ gate: 'dangerous', scanner, finding, isSecret: false, isNew: added.has(hit) });
    }
  }

  const findings = found.map(({ gate, finding, ...facts }): ScanFinding => {
    const { message, mend, file = '', line = 1, weight } = finding;
    const fingerprint = fingerprintOf(gate, finding);
    const isWaived = waive.includes(fingerprint);
    const blocking = !isWaived && weight === 'fault' && (facts.isSecret || facts.isNew);
    return { ...facts, message: mask(message), mend, file, line, fingerprint, isWaived, blocking };
  });
  findings.sort((a, b) => Number(b.blocking) - Number(a.blocking) || a.file.localeCompare(b.file) || a.line - b.line);
  const literals = [...new Set(flagged.flatMap(piecesOf))];
  return { findings, scanners: ['secrets', 'dangerous', ...secops.scanners], literals };
}
