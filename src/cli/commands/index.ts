import type { Command } from 'commander';
import { agentsCommand } from './agents.ts';
import { checkCommand } from './check.ts';
import { serveCommand } from './serve.ts';
import { switchCommand } from './switch.ts';

/** In the order of `sluice --help`. */
export const COMMANDS: Command[] = [checkCommand, serveCommand, agentsCommand, switchCommand];
