import type { RepoConfig, ScannerName } from '../../config/repo-config.ts';
import { MODE } from '../../repo/tree.ts';
import { imageOfRuns } from '../../sandbox/container/image.ts';
import { TREE_PATH } from '../../sandbox/sandbox.ts';
import { sha256 } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { parseJson } from '../../support/json.ts';
import type { Base } from '../base.ts';
import { writeLayer } from '../workspace/write-tree.ts';
import { actionlint } from './actionlint.ts';
import { gitleaks } from './gitleaks.ts';
import { hadolint } from './hadolint.ts';
import { launch } from './launch.ts';
import { locateProgram } from './program.ts';
import type { Hit, ScanContext, Scanner, SourceFile } from './scanner.ts';
import { semgrep } from './semgrep.ts';

const SCANNERS: Record<ScannerName, Scanner> = { gitleaks, semgrep, actionlint, hadolint };

export const secretScanners = ({ secops }: RepoConfig): ScannerName[] =>
  secops.scanners.filter((name) => SCANNERS[name].findsSecrets);

interface ListedScanner {
  /** Where its program is. */
  path: string;
  /** Runs even when it reads none of the files, so that a broken scanner is never skipped. */
  scan(files: readonly SourceFile[]): Promise<Hit[]>;
  /** As `scan`, for files of the base: the result is kept by content. */
  scanBase(files: readonly SourceFile[]): Promise<Hit[]>;
}

export async function openScanner(name: ScannerName, base: Base): Promise<ListedScanner> {
  const scanner = SCANNERS[name];
  const program = await locateProgram(name, scanner.companions);
  if (!program) {
    const where = imageOfRuns() ? 'in the image' : 'on PATH';
    throw new SluiceError(`${name} is listed under secops.scanners, and is not ${where}.`, { mend: scanner.install });
  }
  const rules = await scanner.rules(base, program);

  const run: ScanContext['run'] = ({ files, args, codes, report, env }) =>
    base.withScratch(async (folder) => {
      writeLayer(
        folder,
        files.map((file) => ({ ...file, mode: MODE.file })),
      );
      await (await base.sandbox()).adopt(folder);
      const mounts = [{ source: folder, target: TREE_PATH }];
      const printed = await launch(base, { name, program, codes, command: [program.path, ...args], env, mounts });
      const parsed = report.safeParse(parseJson(printed));
      if (parsed.success) return parsed.data;
      throw new SluiceError(`${name} ended without a report that Sluice can read.`, { mend: scanner.install });
    });

  const wanted = (files: readonly SourceFile[]) => files.filter(({ path }) => scanner.reads(path));
  const scan: ListedScanner['scan'] = (files) => scanner.scan(wanted(files), { base, rules, run });
  return {
    path: program.path,
    scan,
    async scanBase(files) {
      if (wanted(files).length === 0) return [];
      if (scanner.findsSecrets) return scan(files);
      const contents = [...rules, ...wanted(files)].map(({ path, content }) => [path, sha256(content)]);
      return base.fact(['scan', name, program.id, contents], () => scan(files));
    },
  };
}

/** What these scanners find in one file of the base. */
export async function hitsOnBase(names: ScannerName[], base: Base, path: string): Promise<Hit[]> {
  const content = (await base.tree.read(path)) ?? Buffer.alloc(0);
  const scans = names.map(async (name) => (await openScanner(name, base)).scanBase([{ path, content }]));
  return (await Promise.all(scans)).flat();
}
