import type { ScannerName } from '../../config/repo-config.ts';
import type { Repository } from '../../repo/repository.ts';
import { MODE, type Tree } from '../../repo/tree.ts';
import type { Base } from '../base.ts';
import { type SecretMatch, scanForSecrets } from '../secrets.ts';
import { type PlacedFile, readInBatches } from '../workspace/write-tree.ts';
import { openScanner, secretScanners } from './listed.ts';
import type { Hit } from './scanner.ts';

export interface Secrets {
  builtIn: { file: string; match: SecretMatch }[];
  listed: { name: ScannerName; hit: Hit }[];
}

const LARGE_BYTES = 1024 * 1024;

/** Such as a film or a font. */
export const isAsset = ({ content }: PlacedFile): boolean => content.length > LARGE_BYTES && content.includes(0);

/** The secrets in some files of a tree, by the built-in scan and by each listed scanner that looks for them. */
export async function secretsIn(repo: Repository, base: Base, tree: Tree, paths: readonly string[]): Promise<Secrets> {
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
