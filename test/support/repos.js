import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, inject } from 'vitest';
import { sha256 } from '../../src/support/digest.ts';

const scratch = mkdtempSync(join(tmpdir(), 'sluice-test-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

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

const CONFIG = '[user]\nname = Owner\nemail = owner@example.test\n[maintenance]\nauto = false\n';

/** A real repository with one commit on `main`. */
export function makeRepo(files, folder = newFolder()) {
  git(folder, 'init', '-qb', 'main');
  appendFileSync(join(folder, '.git/config'), CONFIG);
  commit(folder, files, 'Start');
  return folder;
}

/**
 * Shares its cache with every other one that starts with the same files, so their base is tested once in the whole run.
 * It does not suit a test that looks at the cache, or at the work that fills it.
 */
export function warmRepo(files) {
  const folder = makeRepo(files);
  const [dataDir, cache] = [join(folder, '.git/sluice'), join(inject('caches'), sha256(JSON.stringify(files)))];
  for (const each of [dataDir, cache]) mkdirSync(each, { recursive: true, mode: 0o700 });
  symlinkSync(cache, join(dataDir, 'cache'));
  return folder;
}

/** `source` with `from` replaced. Throws if the fixture has drifted. */
export function edit(source, from, to) {
  if (!source.includes(from)) throw new Error(`The fixture lacks: ${from}`);
  return source.replace(from, () => to);
}
