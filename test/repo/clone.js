import { git, newFolder } from '../support/repos.js';

export function cloneOf(origin, ...flags) {
  const folder = newFolder();
  git(folder, 'clone', '-q', ...flags, `file://${origin}`, '.');
  git(folder, 'config', 'user.name', 'Owner');
  git(folder, 'config', 'user.email', 'owner@example.test');
  return folder;
}
