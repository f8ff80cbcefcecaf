import { readSettings } from '../../src/config/settings.ts';
import { createEngine } from '../../src/engine/engine.ts';
import { findBase } from '../../src/repo/base-branch.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { MODE } from '../../src/repo/tree.ts';
import { sandboxVariables } from '../../src/sandbox/choice.ts';
import { makeRepo } from './repos.js';

/** The real engine on a new repository of `files`, or on the repository in a folder. */
export async function engineOn(files, env = {}) {
  const folder = typeof files === 'string' ? files : makeRepo(files);
  const repo = await openRepository(folder);
  const engine = createEngine({ repo, settings: readSettings({ ...sandboxVariables(), ...env }) });
  const base = await engine.base(await findBase(repo));

  /** `edits` maps paths to their new text, or to null for a deletion. */
  async function changeOf(edits) {
    const changed = Object.entries(edits).map(async ([path, text]) => {
      const content = await base.tree.read(path);
      const after = text === null ? undefined : { mode: MODE.file, content: Buffer.from(text) };
      return { path, before: content && { mode: MODE.file, content }, after };
    });
    return { baseCommit: base.tree.commit, files: await Promise.all(changed) };
  }

  const check = async (edits, options) =>
    (await engine.check({ base, change: await changeOf(edits), taskType: 'feature', ...options })).report;
  return { folder, repo, engine, base, changeOf, check };
}

/** A verdict, or the code of a rejection. */
export const outcomeOf = (report) => report.reject_code ?? report.verdict;

export const gateOf = (report, name) => report.gates.find(({ gate }) => gate === name);

export const rulesOf = (report, name) => gateOf(report, name).findings.map(({ rule, effect }) => `${rule}:${effect}`);
