import type { Command } from 'commander';
import { agentsCommand } from './agents.ts';
import { checkCommand } from './check.ts';
import { demoCommand } from './demo.ts';
import { doctorCommand } from './doctor.ts';
import { initCommand } from './init.ts';
import { serveCommand } from './serve.ts';
import { switchCommand } from './switch.ts';

/** In the order of `sluice --help`. */
export const COMMANDS: Command[] = [
  initCommand,
  doctorCommand,
  checkCommand,
  demoCommand,
  serveCommand,
  agentsCommand,
  switchCommand,
];
