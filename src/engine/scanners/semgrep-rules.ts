import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SluiceError } from '../../support/errors.ts';
import { PACKAGE_ROOT } from '../../support/package.ts';
import { oneLine } from '../../support/text.ts';
import type { Base } from '../base.ts';
import { launch } from './launch.ts';
import type { Program } from './program.ts';
import type { SourceFile } from './scanner.ts';

export const RULES_FOLDER = 'rules';

const NAMED = /^[prs]\/[\w.:/-]+$/;
const AUTHORITIES = '/tmp/authorities';
const DAY_MS = 86_400_000;

// Semgrep has no command that only fetches rules, so its loader is called.
const FETCH = `
import sys
from semgrep.config_resolver import ConfigLoader
(ruleset,) = ConfigLoader(sys.argv[1]).load_config()
sys.stdout.write(ruleset.contents)`;

const NETWORK_SETTING = /^(SEMGREP_URL|(https?|all|no)_proxy)$/i;

/** This run has the network, and so no file of any repository. */
async function fetchRuleset(name: string, base: Base, program: Program): Promise<string> {
  if (!program.python) {
    throw new SluiceError(`Only Semgrep's Python package can fetch ${name}.`, {
      mend: 'Install that, or commit the rules and give their path.',
    });
  }
  const { python } = program;
  const settings = Object.entries(process.env).flatMap(([key, value]) =>
    value && NETWORK_SETTING.test(key) ? [[key, value] as const] : [],
  );
  const env = {
    ...Object.fromEntries(settings),
    ...(process.env.REQUESTS_CA_BUNDLE && { REQUESTS_CA_BUNDLE: AUTHORITIES }),
    SEMGREP_SEND_METRICS: 'off',
    SEMGREP_ENABLE_VERSION_CHECK: '0',
  };
  const authorities = process.env.REQUESTS_CA_BUNDLE;
  const mounts = authorities ? [{ source: authorities, target: AUTHORITIES }] : [];
  const command = [python, '-c', FETCH, name];
  return base.fact(['ruleset', name, process.env.SEMGREP_URL, Math.floor(Date.now() / DAY_MS)], () =>
    launch(base, {
      name: `Fetching Semgrep's ruleset ${name}`,
      program,
      command,
      codes: [0],
      env,
      mounts,
      network: true,
    }),
  );
}

async function ruleTexts(base: Base, program: Program): Promise<string[]> {
  const config = base.config.secops.semgrep_config;
  if (!config) return [await readFile(join(PACKAGE_ROOT, 'probes/semgrep/rules.yaml'), 'utf8')];
  const inFolder = (path: string) => path.startsWith(`${config}/`) && /(?<!\.test)\.ya?ml$/.test(path);
  const paths = [...base.tree.entries.keys()].filter((path) => path === config || inFolder(path));
  if (paths.length > 0) return (await base.tree.readTexts(paths)).map(({ text }) => text);
  if (NAMED.test(config)) return [await fetchRuleset(config, base, program)];
  throw new SluiceError(`secops.semgrep_config is ${oneLine(config)}, and the base has no rules there.`, {
    mend: 'Commit them, name a ruleset such as p/security-audit, or remove the key for the built-in rules.',
  });
}

export async function semgrepRules(base: Base, program: Program): Promise<SourceFile[]> {
  const texts = await ruleTexts(base, program);
  return texts.map((text, index) => ({ path: `${RULES_FOLDER}/${index}.yaml`, content: Buffer.from(text) }));
}
