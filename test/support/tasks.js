import { afterAll, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { acceptanceScript, FILES, TASK } from '../../scripts/support/acceptance.js';
import { startScriptedModel } from '../../scripts/support/scripted-model.js';
import { openApp } from '../../src/app/app.ts';
import { releaseOf } from '../../src/app/promotions.ts';
import { readSettings } from '../../src/config/settings.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { addTask } from '../../src/task-lane/add.ts';
import { runTask } from '../../src/task-lane/run.ts';
import { taskDetails } from '../../src/task-lane/view.ts';
import { databaseOf } from './postgres.js';
import { commit, git, makeRepo } from './repos.js';

export const STORY = parse(TASK);

export const CLEAN = { 'src/token.js': "export const token = 'none';\n" };

export const timelineOf = ({ verdicts }) => verdicts.map(({ gate, verdict }) => `${gate} ${verdict}`);

/** The acceptance repository and one scripted model, for a whole test file. */
export async function courier(files = {}, config = {}) {
  let script = acceptanceScript();
  const model = await startScriptedModel((request) => script(request));
  afterAll(model.close);
  const settings = (more) => ({
    'sluice.yaml': JSON.stringify({ models: { default: model.entry() }, ...config, ...more }),
  });
  const folder = makeRepo({ ...FILES, ...files, ...settings() });

  async function open(env = {}) {
    const app = await openApp({
      repo: await openRepository(folder),
      settings: readSettings({ ...databaseOf(folder), ...env }),
    });
    onTestFinished(app.close);
    async function resume(id, options) {
      await runTask(releaseOf(app), id, { stopping: new AbortController().signal, ...options });
      return taskDetails(app.store, id);
    }
    const add = (request) => addTask(app, { story: STORY, actor: 'owner', ...request });
    return { app, add, resume, run: async (request) => resume(await add(request)) };
  }

  return {
    folder,
    open,
    requests: model.requests,
    /** The acceptance script with these plays, from now on. Earlier requests are forgotten. */
    play(plays) {
      script = acceptanceScript(plays);
      model.requests.length = 0;
    },
    /** Commits other settings, until the test ends. */
    configure(more) {
      const start = git(folder, 'rev-parse', 'HEAD');
      commit(folder, settings(more));
      onTestFinished(() => git(folder, 'reset', '-q', '--hard', start));
    },
    branch(name, ...commits) {
      git(folder, 'checkout', '-qb', name);
      for (const edits of commits) commit(folder, edits);
      git(folder, 'checkout', '-q', 'main');
      return name;
    },
  };
}
