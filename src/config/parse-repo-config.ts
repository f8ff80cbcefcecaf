import { SluiceError } from '../support/errors.ts';
import { explainIssue } from './mistakes.ts';
import { keepKeysFromSandbox } from './models.ts';
import { offsetOf, plainValue, readYaml } from './read-yaml.ts';
import { type RepoConfig, repoConfigSchema } from './repo-config.ts';

export const MAX_CONFIG_BYTES = 256 * 1024;

export const defaultRepoConfig = (): RepoConfig => repoConfigSchema.parse({});

export function configTooLarge(label: string): SluiceError {
  return new SluiceError(`${label} is over the limit of ${MAX_CONFIG_BYTES / 1024} KB.`, {
    mend: 'Shorten it; one glob can stand for many files.',
  });
}

/** `label` names the file in messages. A mistake throws one line with its place and its mend. */
export function parseRepoConfig(bytes: Uint8Array, label: string): RepoConfig {
  if (bytes.length > MAX_CONFIG_BYTES) throw configTooLarge(label);
  const { document, refuse } = readYaml(bytes, label);
  const parsed = repoConfigSchema
    .superRefine(keepKeysFromSandbox)
    .safeParse(plainValue(document, label) ?? {}, { reportInput: true });
  if (parsed.success) return parsed.data;
  // A mistyped key also shows as a missing one, and the mistyping is the cause.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) throw parsed.error;
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  throw refuse(explainIssue(issue), offsetOf(document, path));
}
