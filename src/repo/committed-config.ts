import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { configTooLarge, defaultRepoConfig, MAX_CONFIG_BYTES, parseRepoConfig } from '../config/parse-repo-config.ts';
import { CONFIG_FILE, type RepoConfig } from '../config/repo-config.ts';
import { SluiceError } from '../support/errors.ts';
import { readNamedFile } from '../support/files.ts';
import type { Repository } from './repository.ts';
import { type FileMode, isRegular } from './tree.ts';

const MISNAMED = ['sluice.yml', '.sluice.yaml', '.sluice.yml', 'Sluice.yaml'];

export interface LoadedConfig {
  config: RepoConfig;
  /** The file's bytes; absent where there is none and the defaults apply. */
  source?: Buffer;
}

export async function readCommittedConfig(
  repo: Repository,
  { name, commit }: { name: string; commit: string },
): Promise<LoadedConfig> {
  const label = `${CONFIG_FILE} on ${name}`;
  const records = await repo.git.records(['ls-tree', '-l', '-z', '--full-tree', commit, CONFIG_FILE, ...MISNAMED]);
  const entries = records.map((record) => record.split(/\s+/));
  const entry = entries.find((fields) => fields[4] === CONFIG_FILE);
  if (!entry) {
    const misnamed = entries[0]?.[4];
    if (!misnamed) return { config: defaultRepoConfig() };
    // Going on with the defaults would drop the owner's `deny` list in silence.
    throw new SluiceError(`${name} has ${misnamed}, and Sluice reads only ${CONFIG_FILE}.`, {
      mend: `Rename it to ${CONFIG_FILE} and commit that.`,
    });
  }
  const [mode, , oid = '', size] = entry;
  if (!isRegular({ mode: mode as FileMode }))
    throw new SluiceError(`${label} is a link or a folder.`, { mend: 'Commit it as a regular file.' });
  if (Number(size) > MAX_CONFIG_BYTES) throw configTooLarge(label);
  const source = await repo.git.bytes(['cat-file', 'blob', oid]);
  return { config: parseRepoConfig(source, label), source };
}

export async function readConfigFile(path: string): Promise<LoadedConfig> {
  const source = await readNamedFile(path, MAX_CONFIG_BYTES, { mend: 'Give --config the path of a settings file.' });
  return { config: parseRepoConfig(source, path), source };
}

/** Tells the owner of settings in the work tree that were not used. */
export async function unusedConfigNotes(repo: Repository, baseName: string, { source }: LoadedConfig) {
  if (repo.bare) return [];
  const statOf = (name: string) => lstat(join(repo.root, name)).catch(() => undefined);
  const stat = await statOf(CONFIG_FILE);
  const tryIt = `Uncommitted settings count only with --config ${CONFIG_FILE}.`;
  if (source) {
    if (!stat?.isFile()) return [];
    const same = stat.size <= MAX_CONFIG_BYTES && sameText(await readFile(join(repo.root, CONFIG_FILE)), source);
    return same
      ? []
      : [`${CONFIG_FILE} in the work tree differs from the one on ${baseName}, which was used. ${tryIt}`];
  }
  if (stat) return [`${CONFIG_FILE} is not committed on ${baseName}, so it was not used. ${tryIt}`];
  for (const name of MISNAMED)
    if (await statOf(name)) return [`${name} was not used. Rename it to ${CONFIG_FILE} and commit it on ${baseName}.`];
  return [];
}

const sameText = (a: Buffer, b: Buffer) => a.toString().replaceAll('\r', '') === b.toString().replaceAll('\r', '');
