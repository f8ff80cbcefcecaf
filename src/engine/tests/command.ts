import type { Tree } from '../../repo/tree.ts';
import type { Toolchain } from '../languages/toolchain.ts';
import { readAnyReport } from '../results/any.ts';
import type { TestCommand } from '../results/command.ts';

export async function testCommandFor(
  command: string,
  tree: Tree,
  toolchains: readonly Toolchain[],
): Promise<TestCommand> {
  for (const toolchain of toolchains) {
    const recognised = toolchain.appliesTo(tree) && (await toolchain.testCommand(command, tree));
    if (recognised) return recognised;
  }
  return { script: command, read: readAnyReport };
}
