import type { Repository } from './repository.ts';

/** Whether the clone has a commit with all its files and history. During a fetch it may have the commit alone. */
export async function holdsCommit(repo: Repository, commit: string): Promise<boolean> {
  return (await repo.git.attempt(['rev-list', '--quiet', '--objects', commit, '--not', '--all', '--'])).code === 0;
}

/** All that a clone which holds `known` needs in order to hold `commit`. */
export function packOf(repo: Repository, commit: string, known: string): Promise<Buffer> {
  return repo.git.bytes(['pack-objects', '-q', '--revs', '--stdout'], { input: `${commit}\n^${known}\n` });
}

export async function unpack(repo: Repository, pack: Buffer): Promise<void> {
  await repo.git.bytes(['unpack-objects', '-q'], { input: pack });
}
