import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openScanner } from '../../src/engine/scanners/listed.ts';
import { newFolder, writeFiles } from '../support/repos.js';
import { lacks, scanning, standIn } from '../support/scanners.js';

/** Answers as actionlint does for the planted fault, but only while the home's other files are out of sight. */
const moduleIn = (home) => `import json, os
assert not os.path.exists(${JSON.stringify(join(home, 'notes.txt'))})
print(json.dumps([dict(kind="k", message="m", filepath="files/0.yaml", line=1)]))\n`;

/** A Python program in a virtual environment under a new home. `header` gives its first lines. */
function install(name, header) {
  const home = newFolder();
  const python = join(home, name, 'bin/python');
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(home, name)]);
  const modules = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0], end="")']).toString();
  writeFiles(modules, { 'linter.py': moduleIn(home) });
  writeFiles(home, { 'notes.txt': 'private', [`${name}/bin/actionlint`]: `${header(python)}\nimport linter\n` });
  const program = join(home, name, 'bin/actionlint');
  chmodSync(program, 0o755);
  return { home, program };
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks('python3'))('a scanner under a home folder runs, and sees nothing else of it', () => {
  const opened = scanning({ scanners: ['actionlint'] });
  async function scanWith(...folders) {
    vi.stubEnv('PATH', [...folders, process.env.PATH].join(':'));
    const scanner = await openScanner('actionlint', (await opened).base);
    return [scanner.path, await scanner.scan([])];
  }

  test('as pipx installs it', async () => {
    const { home, program } = install('venv', (python) => `#!${python} -E`);
    mkdirSync(join(home, 'bin'));
    symlinkSync(program, join(home, 'bin/actionlint'));
    expect(await scanWith(join(home, 'bin'))).toEqual([program, []]);
  });

  test("with a space in its path, behind a version manager's shim", async () => {
    const { home, program } = install('my tools', (python) => `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''`);
    const shims = writeFiles(join(home, '.manager/shims'), { actionlint: '#!/bin/sh\nexit 1\n' });
    chmodSync(join(shims, 'actionlint'), 0o755);
    expect(await scanWith(shims, standIn('manager', `echo '${program}'`))).toEqual([program, []]);
  });
});
