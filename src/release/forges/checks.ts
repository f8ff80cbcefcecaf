import { setTimeout as sleep } from 'node:timers/promises';
import type { ForgeConfig } from '../../config/release-config.ts';
import type { Repository } from '../../repo/repository.ts';
import { SluiceError } from '../../support/errors.ts';
import { oneLine, someOf } from '../../support/text.ts';
import type { Checks } from '../homes/home.ts';
import type { Check, Forge } from './forge.ts';

export const CHECKS_SECONDS = 3600;
/** For a check to appear: where something shows that the repository has CI, and where nothing does. */
const FIRST_CHECK_SECONDS = { expected: 300, unexpected: 10 };
/** For a run to replace one that was cancelled, as a workflow with `cancel-in-progress` does. */
const REPLACEMENT_SECONDS = 60;
const WORKFLOWS = ['.github/workflows', '.gitea/workflows', '.forgejo/workflows'];

interface Wait {
  required: ForgeConfig['checks'];
  hasCi: boolean;
  /** The names of the base's own checks. */
  onBase: string[];
  seconds: number;
  /** Since a check was last seen running. */
  idleSeconds?: number;
}

interface Watched extends Pick<Wait, 'required'> {
  commit: string;
  url: string;
  assertWanted(): Promise<void>;
}

type Standing = { status: 'passed' } | { status: 'failed' | 'cancelled' | 'pending' | 'overdue'; names: string[] };

export function standingOf(all: Check[], { required, hasCi, onBase, seconds, idleSeconds = seconds }: Wait): Standing {
  const checks = required && required.length > 0 ? all.filter(({ name }) => required.includes(name)) : all;
  const named = (state: Check['state']) => checks.filter((check) => check.state === state).map(({ name }) => name);
  if (named('failed').length > 0) return { status: 'failed', names: named('failed') };
  const isMissing = (name: string) => !checks.some((check) => check.name === name);
  const missing = (required || []).filter(isMissing);
  const names = [...named('pending'), ...missing];
  if (names.length > 0) return { status: seconds < CHECKS_SECONDS ? 'pending' : 'overdue', names };
  if (named('cancelled').length > 0)
    return { status: idleSeconds < REPLACEMENT_SECONDS ? 'pending' : 'cancelled', names: named('cancelled') };
  // One of the base's may be slow to appear, or may never run on a pull request.
  const awaited = required && required.length === 0 ? onBase.filter(isMissing) : [];
  if (awaited.length > 0 && seconds < FIRST_CHECK_SECONDS.expected) return { status: 'pending', names: awaited };
  if (checks.length > 0 || required === false) return { status: 'passed' };
  if (seconds < FIRST_CHECK_SECONDS[hasCi ? 'expected' : 'unexpected']) return { status: 'pending', names };
  return hasCi ? { status: 'overdue', names } : { status: 'passed' };
}

/** Waits until the checks of exactly this commit have ended. */
export async function awaitChecks(
  repo: Repository,
  forge: Forge,
  { commit, url, required, assertWanted }: Watched,
): Promise<Checks> {
  const parent = await repo.git.text(['rev-parse', `${commit}^`]);
  const workflows = await repo.git.text(['ls-tree', '--full-tree', parent, ...WORKFLOWS]);
  const checksOf = async (id: string) => {
    const { checks, hidden } = await forge.checksOf(id);
    if (!hidden?.isSerious || required === false) return checks;
    throw new SluiceError(`${url} was not merged: ${hidden.cause}.`, { mend: hidden.mend });
  };
  const onBase = required === false ? [] : (await checksOf(parent)).map(({ name }) => name);
  const hasCi = workflows !== '' || onBase.length > 0;
  const started = performance.now();
  for (let passedBefore = false, lastBusy = 0; ; ) {
    const seconds = (performance.now() - started) / 1000;
    const checks = await checksOf(commit);
    if (seconds < CHECKS_SECONDS && checks.some(({ state }) => state === 'pending')) lastBusy = seconds;
    await assertWanted();
    const standing = standingOf(checks, { required, hasCi, onBase, seconds, idleSeconds: seconds - lastBusy });
    // Twice in a row, since a quick check can end before a slow one has announced itself.
    if (standing.status === 'passed' && (passedBefore || checks.length === 0)) return standing;
    passedBefore = standing.status === 'passed';
    const names = 'names' in standing ? oneLine(someOf(standing.names), 300) : '';
    if (standing.status === 'failed') return { status: 'failed', reason: `Checks failed on ${url}: ${names}.` };
    if (standing.status === 'cancelled')
      throw new SluiceError(`Checks were cancelled on ${url}: ${names}.`, {
        mend: 'Run them again, and approve it again.',
      });
    if (standing.status === 'overdue') throw overdue(url, names);
    await sleep(Math.min(15, 2 + seconds / 10) * 1000);
  }
}

function overdue(url: string, names: string): SluiceError {
  if (names) {
    const cause = `Checks on ${url} did not end within the limit of ${CHECKS_SECONDS / 60} minutes: ${names}.`;
    return new SluiceError(cause, { mend: 'Approve it again to go on waiting.' });
  }
  return new SluiceError(
    `No check appeared on ${url} in ${FIRST_CHECK_SECONDS.expected / 60} minutes, though the base has CI.`,
    {
      mend: 'If pull requests have no checks here, set `release.forge.checks: false`.',
    },
  );
}
