import { isUtf8 } from 'node:buffer';
import { deniedBecause } from '../repo/denylist.ts';
import { isRegular } from '../repo/tree.ts';
import { plural } from '../support/text.ts';
import type { Base } from './base/base.ts';
import { languageOf } from './languages/index.ts';
import type { Progress } from './progress.ts';
import { roleOf } from './roles.ts';
import { findServerDetails } from './scanners/private-text.ts';
import { scanForSecrets } from './scanners/secrets.ts';

interface Withheld {
  status: 'withheld';
  /** Completes "… is withheld:". */
  reason: string;
  line?: number;
}

/** `tests` are the names of those that need the file. */
export type Qualification = { status: 'qualified'; tests: string[] } | Withheld;

const withheld = (reason: string, line?: number): Withheld => ({ status: 'withheld', reason, line });

/** Whether a file of the base may be handed to agents. Throws when the sandbox or the base's tests do not work. */
export async function qualifyFile(
  base: Base,
  path: string,
  options: { testCommand?: string; progress?: Progress } = {},
): Promise<Qualification> {
  const refusal = refusalByName(base, path) ?? (await refusalByContent(base, path));
  if (refusal) return refusal;

  const suite = await base.suite({ command: options.testCommand, progress: options.progress });
  const isLoaded = suite.facts.loaded.includes(path);
  options.progress?.({ type: 'step', text: `Trying whether the tests need ${path}` });
  const tests = await suite.testsThatNeed(path);
  if (tests?.length || (!tests && isLoaded)) return { status: 'qualified', tests: [...new Set(tests)] };
  return withheld(isLoaded ? 'the tests still pass when it is emptied' : 'no test loads it');
}

function refusalByName({ tree, config, settings }: Base, path: string): Withheld | undefined {
  const entry = tree.entries.get(path);
  const denied = deniedBecause(path, config);
  if (denied) return withheld(`it is on the denylist (${denied})`);
  if (!entry) return withheld('the base has no such file');
  if (!isRegular(entry)) return withheld('it is a link or a submodule');
  if (entry.size > settings.CONTRIB_MAX_RESPONSE_BYTES) {
    return withheld(`it is ${plural(entry.size, 'byte')}, over CONTRIB_MAX_RESPONSE_BYTES`);
  }
  const role = roleOf(path);
  if (role === 'source') return undefined;
  return withheld(
    { test: 'it is a test', settings: 'it holds settings', other: 'it is not JavaScript or TypeScript' }[role],
  );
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
  const analysis = analyses?.[0];
  if (analysis?.status !== 'parsed') return withheld('it does not parse', analysis?.position?.line);
  const use = analysis.capabilities.find(({ capability }) => capability === 'environment');
  return use && withheld('it reads the environment', use.line);
}
