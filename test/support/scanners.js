import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { scanCommit } from '../../src/engine/scan-commit.ts';
import { findProgram } from '../../src/sandbox/find-program.ts';
import { engineOn } from './engine.js';
import { commit, git, newFolder, writeFiles } from './repos.js';

/** Whether to skip tests that need these programs. In CI they fail instead. */
export const lacks = (...names) =>
  process.env.CI !== 'true' && names.some((name) => !findProgram(name, process.env.PATH));

/** A folder for PATH, with a shell script in place of a scanner. */
export function standIn(name, script) {
  const folder = writeFiles(newFolder(), { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
  return folder;
}

/** The real engine on a base with these `secops` settings. `scan` commits its edits on top of the base. */
export async function scanning(secops, files = {}, { env, waive } = {}) {
  const opened = await engineOn({ 'sluice.yaml': JSON.stringify({ secops, waive }), ...files }, env);
  const { folder, repo, base } = opened;
  function scan(...commits) {
    git(folder, 'checkout', '-q', '--detach', base.tree.commit);
    return scanCommit(repo, { base, commit: commits.map((edits) => commit(folder, edits)).at(-1) });
  }
  return { ...opened, scan };
}

export const blocking = ({ findings }) =>
  findings.filter((each) => each.blocking).map(({ scanner, file, line }) => `${scanner} ${file}:${line}`);
