import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder } from './repos.js';

const GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();

/**
 * A `git` for a child's PATH that runs `script` (shell) before each call. The script has `$command`, git's
 * subcommand, `$log`, a file that lists the subcommands so far, and a `git` of its own that is the real one.
 */
export function watchedGit(script = '') {
  const folder = newFolder();
  const log = join(folder, 'log');
  const wrapper = `#!/bin/sh
git() { '${GIT}' "$@"; }
log='${log}'
for command; do case $command in -c|*=*) ;; *) break ;; esac; done
echo "$command" >> "$log"
${script}
exec '${GIT}' "$@"
`;
  writeFileSync(join(folder, 'git'), wrapper, { mode: 0o755 });
  return { env: { PATH: `${folder}:${process.env.PATH}` }, calls: () => readFileSync(log, 'utf8').trim().split('\n') };
}

/** Kills the process that started git, just before or after its `nth` call from `first` on (which counts as 1). */
export function fatalGit({ first, nth, when }) {
  // A server's other calls may be logged at any moment, so the first is told by its name.
  const isDue = nth === 1 ? `$command = ${first}` : `"$(sed -n '/^${first}$/,$p' "$log" | wc -l)" -eq ${nth}`;
  return watchedGit(`if [ ${isDue} ]; then
  ${when === 'after' ? 'git "$@"' : ''}
  kill -9 $PPID; exit 1
fi`);
}
