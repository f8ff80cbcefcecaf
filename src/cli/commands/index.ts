import type { Command } from 'commander';

/** In the order of `sluice --help`. */
export const COMMANDS: Command[] = [];
