import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';

const scratch = mkdtempSync(join(tmpdir(), 'sluice-test-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** An empty folder that is removed when the test file ends. */
export const newFolder = () => mkdtempSync(join(scratch, 'f'));

export const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

/** A path whose content is null is deleted. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(folder, path);
    if (content === null) {
      rmSync(target, { recursive: true });
    } else {
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content);
    }
  }
  return folder;
}

export function commit(folder, files = {}, message = 'Edit') {
  writeFiles(folder, files);
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '--allow-empty', '-m', message);
  return git(folder, 'rev-parse', 'HEAD');
}

/** A real repository with one commit on `main`. */
export function makeRepo(files, folder = newFolder()) {
  git(folder, 'init', '-qb', 'main');
  git(folder, 'config', 'user.name', 'Owner');
  git(folder, 'config', 'user.email', 'owner@example.test');
  commit(folder, files, 'Start');
  return folder;
}

/** `source` with `from` replaced. Throws if the fixture has drifted. */
export function edit(source, from, to) {
  if (!source.includes(from)) throw new Error(`The fixture lacks: ${from}`);
  return source.replace(from, () => to);
}
