import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { databaseOf } from './postgres.js';
import { commit, git, newFolder } from './repos.js';

/** Gives the repository in `first` a bare remote. `env` names the database that it and its clones share. */
export function withRemote(first) {
  const bare = join(newFolder(), 'shop.git');
  git(first, 'clone', '-q', '--bare', '.', bare);
  git(first, 'remote', 'add', 'origin', bare);
  function clone(...options) {
    const folder = newFolder();
    const identity = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.test'];
    git(folder, 'clone', '-q', ...identity, ...options, `file://${bare}`, '.');
    return folder;
  }
  return {
    bare,
    clone,
    env: databaseOf(first),
    tip: (branch = 'main') => git(bare, 'rev-parse', branch),
    subjects: () => git(bare, 'log', '--format=%s', 'main').split('\n'),
    /** A person's commit, from a clone of their own. */
    push(files) {
      const folder = clone();
      const pushed = commit(folder, files, 'By hand');
      git(folder, 'push', '-q');
      return pushed;
    },
    async whileDown(work) {
      renameSync(bare, `${bare}.away`);
      return work().finally(() => renameSync(`${bare}.away`, bare));
    },
  };
}
