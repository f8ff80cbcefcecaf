import { isUtf8 } from 'node:buffer';
import type { OpenLaneTaskType } from '../config/repo-config.ts';
import { deniedBecause } from '../repo/denylist.ts';
import { isRegular } from '../repo/tree.ts';
import { plural } from '../support/text.ts';
import type { Base } from './base/base.ts';
import { CHALLENGE_TYPES, type ChallengeType, type Withheld } from './challenge-types.ts';
import { languageOf } from './languages/index.ts';
import type { Progress } from './progress.ts';
import { findServerDetails } from './scanners/private-text.ts';
import { scanForSecrets } from './scanners/secrets.ts';

/** `tests` are the names of those that need the file. */
export type Qualification = { status: 'qualified'; tests: string[] } | Withheld;

const withheld = (reason: string, line?: number): Withheld => ({ status: 'withheld', reason, line });

/** Whether a file of the base may be handed to agents for a task type. Throws when the sandbox or the base's tests do not work. */
export async function qualifyFile(
  base: Base,
  path: string,
  options: { taskType?: OpenLaneTaskType; testCommand?: string; progress?: Progress } = {},
): Promise<Qualification> {
  const type = CHALLENGE_TYPES[options.taskType ?? 'refactor'];
  const refusal =
    refusalByName(base, path, type) ?? (await base.fact(['refusal', path], () => refusalByContent(base, path)));
  if (refusal) return refusal;
  if (type.needs === 'nothing') return { status: 'qualified', tests: [] };

  const suite = await base.suite({ command: options.testCommand, progress: options.progress });
  const isLoaded = suite.facts.loaded.includes(path);
  if (type.needs === 'suite' && !isLoaded) return { status: 'qualified', tests: [] };
  options.progress?.({ type: 'step', text: `Trying whether the tests need ${path}` });
  const tests = await suite.testsThatNeed(path);
  if (tests?.length || (!tests && isLoaded) || type.needs === 'suite')
    return { status: 'qualified', tests: [...new Set(tests)] };
  return withheld(isLoaded ? 'the tests still pass when it is emptied' : 'no test loads it');
}

function refusalByName(base: Base, path: string, type: ChallengeType): Withheld | undefined {
  const { tree, config, settings } = base;
  const entry = tree.entries.get(path);
  const denied = deniedBecause(path, config);
  if (denied) return withheld(`it is on the denylist (${denied})`);
  if (!entry) return withheld('the base has no such file');
  if (!isRegular(entry)) return withheld('it is a link or a submodule');
  if (entry.size > settings.CONTRIB_MAX_RESPONSE_BYTES) {
    return withheld(`it is ${plural(entry.size, 'byte')}, over CONTRIB_MAX_RESPONSE_BYTES`);
  }
  const misfit = type.misfit(path, base);
  return misfit === undefined ? undefined : withheld(misfit);
}

async function refusalByContent(base: Base, path: string): Promise<Withheld | undefined> {
  const bytes = (await base.tree.read(path)) ?? Buffer.alloc(0);
  if (!isUtf8(bytes) || bytes.includes(0)) return withheld('it is not UTF-8 text');
  const source = { path, text: new TextDecoder().decode(bytes) };
  const sandbox = await base.sandbox();
  const [[secrets], analyses] = await Promise.all([
    scanForSecrets([source], sandbox),
    languageOf(path)?.analyse([source], { sandbox, tree: base.tree }),
  ]);

  const secret = secrets?.[0];
  if (secret) return withheld(`it holds what looks like a secret (${secret.kind})`, secret.line);
  const detail = findServerDetails(source.text);
  if (detail) return withheld(detail.reason, detail.line);
  if (!analyses) return undefined;
  const [analysis] = analyses;
  if (analysis?.status !== 'parsed') return withheld('it does not parse', analysis?.position?.line);
  const use = analysis.capabilities.find(({ capability }) => capability === 'environment');
  return use && withheld('it reads the environment', use.line);
}
