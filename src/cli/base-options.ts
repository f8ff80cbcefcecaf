import type { Command } from 'commander';
import type { BaseBranch } from '../repo/base-branch.ts';
import { type CommonOptions, notEmpty } from './command.ts';

export interface BaseOptions extends CommonOptions {
  base?: string;
  config?: string;
  test?: string;
  prepare?: string;
}

const trimmed = (text: string): string => notEmpty(text).trim();

/** The options that name the base and try settings on it before they are committed. */
export function addBaseOptions(command: Command, { config = true } = {}): Command {
  command.option('--base <ref>', 'the trusted branch (default: found as sluice.yaml and git say)', trimmed);
  if (config) command.option('--config <file>', "settings to use in place of the base's sluice.yaml", trimmed);
  return command
    .option('--test <cmd>', 'the test command', trimmed)
    .option('--prepare <cmd>', 'the command that installs dependencies, or false for none', trimmed);
}

export function givenCommands({ test, prepare }: BaseOptions): { test?: string; prepare?: string | false } {
  return { ...(prepare && { prepare: prepare === 'false' ? false : prepare }), ...(test && { test }) };
}

export function withGivenCommands(branch: BaseBranch, options: BaseOptions): BaseBranch {
  const given = givenCommands(options);
  const notes = Object.entries(given).map(([name, text]) => `The ${name} command comes from --${name}: ${text}`);
  return { ...branch, config: { ...branch.config, ...given }, notes: [...branch.notes, ...notes] };
}
