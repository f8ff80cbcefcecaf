import { z } from 'zod';

export const CONFIG_FILE = 'sluice.yaml';

export const TASK_TYPE_NAMES = ['refactor', 'feature'] as const;
export type TaskTypeName = (typeof TASK_TYPE_NAMES)[number];

/** A `feature` may touch any file, so no challenge has that type. */
export const OPEN_LANE_TASK_TYPES = ['refactor'] as const satisfies TaskTypeName[];
export type OpenLaneTaskType = (typeof OPEN_LANE_TASK_TYPES)[number];

const command = z.string().trim().min(1);
const optionalStep = z.union([command, z.literal(false)]).optional();

const allowedFile = z.strictObject({
  path: z.string().min(1).describe('A path from the root of the repository, or a glob.'),
  tasks: z.array(z.enum(OPEN_LANE_TASK_TYPES)).min(1).default(['refactor']).describe('What agents may be asked to do.'),
  test: command.optional().describe('A narrower, quicker test command for this file.'),
  goal: z.string().optional().describe('Added to the challenge.'),
});

export const repoConfigSchema = z.strictObject({
  base: z.string().min(1).optional().describe('The trusted branch.'),
  prepare: optionalStep.describe('Installs dependencies, with network. Detected when absent; false for none.'),
  prepare_env: z.array(z.string()).default([]).describe('Names of the variables that `prepare` may read.'),
  build: optionalStep.describe('Runs before each test run. Detected when absent; false for none.'),
  test: command.optional().describe('The test runner alone. Detected when absent.'),
  ci: optionalStep.describe("The project's full checks. Detected when absent; false for none."),
  public: z.boolean().default(false).describe('Whether agents may see test output.'),
  files: z.array(allowedFile).default([]).describe('The allowlist: files that agents may be handed.'),
  deny: z.array(z.string().min(1)).default([]).describe('Globs added to the built-in denylist.'),
  waive: z.array(z.string()).default([]).describe('Fingerprints of findings that the owner accepts.'),
});

export type RepoConfig = z.output<typeof repoConfigSchema>;
