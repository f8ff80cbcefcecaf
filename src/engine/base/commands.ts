import type { RepoConfig } from '../../config/repo-config.ts';
import type { Tree } from '../../repo/tree.ts';
import { LANGUAGES } from '../languages/index.ts';
import type { DetectedCommands, Toolchain } from '../languages/toolchain.ts';

export function toolchainsOf(tree: Tree): Toolchain[] {
  return LANGUAGES.map(({ toolchain }) => toolchain).filter((toolchain) => toolchain.appliesTo(tree));
}

/** What `sluice.yaml` says, and for the rest what the base's own files say. */
export async function resolveCommands(tree: Tree, config: RepoConfig): Promise<DetectedCommands> {
  const detected = (await toolchainsOf(tree)[0]?.detect(tree)) ?? {};
  const step = (name: 'prepare' | 'build' | 'test' | 'ci') => (config[name] ?? detected[name]) || undefined;
  return {
    prepare: step('prepare'),
    build: step('build'),
    spareBuild: config.build === undefined ? detected.spareBuild : undefined,
    test: step('test'),
    ci: step('ci'),
  };
}
