import { CONFIG_FILE } from '../../config/repo-config.ts';
import { readSettings, VARIABLES } from '../../config/settings.ts';
import { createEngine } from '../../engine/engine.ts';
import type { Progress } from '../../engine/progress.ts';
import { type BaseBranch, findBase } from '../../repo/base-branch.ts';
import { openRepository } from '../../repo/repository.ts';
import { LEAST_NODE_VERSION } from '../../support/package.ts';
import { plural } from '../../support/text.ts';
import { type BaseOptions, withGivenCommands } from '../base-options.ts';
import { sections } from '../layout.ts';
import { printResult } from '../output.ts';
import { withProgress } from '../progress.ts';
import { examineBase } from './base.ts';
import { examineClones } from './clones.ts';
import { beginExamination, diagnosisLines, type Examination, type Finding, ok, warning } from './examination.ts';
import { examineModels } from './models.ts';
import { programVersion, requireVersion } from './programs.ts';
import { examineRelease } from './release.ts';
import { trySandbox } from './sandbox.ts';
import { examineScanners } from './scanners.ts';

/** For `rev-parse --path-format`. */
const LEAST_GIT = '2.31';

const ALL_STEPS = [
  'node',
  'git',
  'settings',
  'repository',
  'sandbox',
  'base',
  'runtimes',
  'prepare',
  'tests',
  'ci',
  'files',
  'models',
];

function describeSettings(): Finding[] {
  const set = Object.keys(VARIABLES).filter((name) => process.env[name]?.trim());
  return [ok(set.length > 0 ? `the defaults, apart from ${set.join(', ')}` : 'the defaults')];
}

function describeBase({ name, commit, hasConfig, notes }: BaseBranch): Finding[] {
  const settings = hasConfig ? 'with valid settings' : `with no ${CONFIG_FILE}; \`sluice init\` writes one`;
  return [ok(`${name} at ${commit.slice(0, 7)}, ${settings}`), ...notes.map((note) => warning(note))];
}

async function examine(examination: Examination, options: BaseOptions, progress: Progress): Promise<void> {
  const { attempt, record } = examination;
  await record('node', async () => [ok(requireVersion('Node.js', process.versions.node, LEAST_NODE_VERSION))]);
  await record('git', async () => [ok(await programVersion('git', 'git', LEAST_GIT))]);
  const settings = await attempt('settings', async () => readSettings(process.env), describeSettings);
  const repo = await attempt(
    'repository',
    () => openRepository(options.repo ?? '.'),
    ({ root }) => [ok(root)],
  );
  const engine = repo && settings && createEngine({ repo, settings });
  const hasSandbox = await record('sandbox', () => trySandbox(settings, engine));
  if (!repo) return;

  const shared = settings && (await examineClones(examination, repo, settings));
  const isGiven = options.base !== undefined || options.config !== undefined;
  const find = async () =>
    withGivenCommands(
      (!isGiven && shared) || (await findBase(repo, { base: options.base, configFile: options.config })),
      options,
    );
  const branch = await attempt('base', find, describeBase);
  if (engine && hasSandbox && branch) await examineScanners(examination, await engine.base(branch));
  if (branch) await examineRelease(examination, repo, branch);
  if (engine && hasSandbox && branch) await examineBase(examination, await engine.base(branch), progress);
  if (settings && branch) await examineModels(examination, branch.config, settings, progress);
}

export async function runDoctor(options: BaseOptions): Promise<void> {
  const examination = beginExamination();
  await withProgress((progress) => examine(examination, options, progress));
  const checks = [...examination.diagnoses];
  for (const name of ALL_STEPS.filter((step) => !checks.some((check) => check.name === step))) {
    checks.push({ name, status: 'skipped', summary: 'not tried, because of a failure above' });
  }
  const failures = checks.filter(({ status }) => status === 'failed').length;
  process.exitCode = failures > 0 ? 1 : 0;
  printResult(options, { ok: failures === 0, checks }, (look) =>
    sections(
      checks.flatMap((check) => diagnosisLines(check, look)),
      [look.bold(failures > 0 ? look.red(`${plural(failures, 'thing')} to mend`) : look.green('Ready'))],
    ),
  );
}
