import type { RepoConfig } from '../../config/repo-config.ts';
import type { Tree } from '../../repo/tree.ts';
import { LANGUAGES } from '../languages/index.ts';
import type { Language } from '../languages/language.ts';
import type { DetectedCommands, Toolchain } from '../languages/toolchain.ts';
import { type Role, roleOf } from '../roles.ts';

/** The languages of a tree, the main one first: that with the most test files, or else with the most source files. */
export function languagesOf(tree: Tree): Language[] {
  const present = LANGUAGES.filter(({ toolchain }) => toolchain.appliesTo(tree));
  if (present.length < 2) return present;
  return present
    .map((language) => {
      const roles = [...tree.entries.keys()].filter(language.owns).map(roleOf);
      const count = (role: Role) => roles.filter((each) => each === role).length;
      return { language, tests: count('test'), sources: count('source') };
    })
    .sort((a, b) => b.tests - a.tests || b.sources - a.sources)
    .map(({ language }) => language);
}

export const toolchainsOf = (tree: Tree): Toolchain[] => languagesOf(tree).map(({ toolchain }) => toolchain);

/** The commands of one language: that whose runner or interpreter `test` names, or else the first that has tests. */
async function detectCommands(tree: Tree, test: string | undefined): Promise<DetectedCommands> {
  const toolchains = toolchainsOf(tree);
  for (const toolchain of toolchains) {
    if (test && (toolchain.programsIn(test).length > 0 || (await toolchain.testCommand(test, tree))))
      return toolchain.detect(tree);
  }
  const detected = await Promise.all(toolchains.map((toolchain) => toolchain.detect(tree)));
  return detected.find((commands) => commands.test) ?? detected[0] ?? {};
}

/** What `sluice.yaml` says, and for the rest what the base's own files say. */
export async function resolveCommands(tree: Tree, config: RepoConfig): Promise<DetectedCommands> {
  const detected = await detectCommands(tree, config.test || undefined);
  const step = (name: 'prepare' | 'build' | 'test' | 'ci') => (config[name] ?? detected[name]) || undefined;
  return {
    prepare: step('prepare'),
    build: step('build'),
    spareBuild: config.build === undefined ? detected.spareBuild : undefined,
    test: step('test'),
    ci: step('ci'),
  };
}
