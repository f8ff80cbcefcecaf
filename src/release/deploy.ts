import { setTimeout as sleep } from 'node:timers/promises';
import type { ReleaseConfig } from '../config/release-config.ts';
import type { Progress } from '../engine/progress.ts';
import { readCommittedConfig } from '../repo/committed-config.ts';
import type { Repository } from '../repo/repository.ts';
import type { Channel } from '../store/tables/promotions.ts';
import { freshCopy, keptCopy, removeCopy, removeOtherCopies } from './copies.ts';
import { runOnHost } from './host-command.ts';
import type { Release } from './release.ts';

/** A server may need a moment after its deploy has ended. */
const SMOKE_PAUSES_MS = [1000, 2000];

/** A commit or tree without the change, whose commands deploy it and take it back. */
export interface Commands {
  source: string;
  config: ReleaseConfig;
}

export async function commandsAt(repo: Repository, source: string): Promise<Commands> {
  return { source, config: (await readCommittedConfig(repo, { name: 'the base', commit: source })).config.release };
}

export async function commandsBefore(repo: Repository, commit: string | null): Promise<Commands> {
  if (commit) await repo.clones?.bring(commit);
  return commandsAt(repo, await repo.git.text(['rev-parse', '--verify', `${commit}^`]));
}

interface Deployment {
  channel: Channel;
  commit: string;
  progress?: Progress;
}

/** Does nothing without a deploy command. `TREE` stays until the channel's next deploy succeeds. */
export async function deploy(release: Release, { source, config }: Commands, deployment: Deployment): Promise<void> {
  const { channel, commit, progress } = deployment;
  if (!config.deploy) return;
  progress?.({ type: 'step', text: `Deploying ${commit.slice(0, 7)} to ${channel}` });
  const [cwd, tree] = [
    await freshCopy(release, `${channel}-commands`, source),
    await freshCopy(release, channel, commit),
  ];
  const env = { CHANNEL: channel, COMMIT: commit, TREE: tree };
  const signal = release.repo.clones?.lockLost();
  try {
    signal?.throwIfAborted();
    await runOnHost({
      label: `The deploy to ${channel}`,
      command: config.deploy,
      cwd,
      inherits: config.env,
      env,
      signal,
    });
  } catch (error) {
    await removeCopy(cwd);
    throw error;
  }
  for (const copy of [cwd, tree]) await removeOtherCopies(copy);
}

/** Throws if it fails three times. */
export async function smokeTest(release: Release, { source, config }: Commands, commit: string, signal?: AbortSignal) {
  const command = config.beta?.smoke;
  if (!command) return;
  const spec = {
    label: 'The smoke test',
    command,
    inherits: config.env,
    env: { CHANNEL: 'beta', COMMIT: commit },
    seconds: 120,
    signal,
  };
  const attempt = async () => void (await runOnHost({ ...spec, cwd: await keptCopy(release, source) }));
  await SMOKE_PAUSES_MS.reduce(
    (earlier, pause) => earlier.catch(() => sleep(pause, undefined, { signal }).then(attempt)),
    attempt(),
  );
}
