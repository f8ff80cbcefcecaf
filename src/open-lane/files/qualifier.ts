import type { Progress } from '../../engine/progress.ts';
import { type Qualification, qualifyFile } from '../../engine/qualify.ts';
import { asSluiceError, type SluiceError } from '../../support/errors.ts';
import { oncePerKey } from '../../support/once.ts';
import type { ListedFile, Tip } from './tip.ts';

/** After a failure that is no fact about a file, such as a failed install, the next try waits longer each time. */
const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = 15 * 60_000;

const FAILED = { status: 'failed' } as const;

type Standing = Qualification | typeof FAILED;

/** What the owner is told. */
export type Notice =
  | { type: 'step'; text: string }
  | { type: 'withheld'; path: string; reason: string; line?: number }
  | { type: 'unmatched'; entry: string }
  | { type: 'failed'; error: SluiceError }
  | { type: 'ready'; commit: string; offered: number; listed: number };

/** Finds out, once for each file, which files of one tip may be handed out. */
export interface Qualifier {
  /** Never rejects. */
  qualify(file: ListedFile): Promise<Standing>;
  /** Undefined until `qualify` has ended. */
  standingOf(file: ListedFile): Standing | undefined;
  /** Qualifies one file after another, for as long as `isWanted`. */
  warm(isWanted: () => boolean): Promise<void>;
}

export function qualifierFor({ base, branch, files }: Tip, tell: (notice: Notice) => void): Qualifier {
  const standings = new Map<string, Standing>();
  const perFile = oncePerKey<Standing>();
  const setbacks = new Map<string, { until: number; pauseMs: number }>();
  const progress: Progress = (event) => event.type === 'step' && tell(event);
  let warming: Promise<void> | undefined;
  let lastReady: number | undefined;

  // A suite that does not run holds back every file that shares it; any other failure, only its own file.
  const suiteKey = ({ test = '' }: ListedFile) => `suite:${test}`;
  const fileKey = ({ path }: ListedFile) => `file:${path}`;
  const isPaused = (key: string) => performance.now() < (setbacks.get(key)?.until ?? 0);

  const standingOf: Qualifier['standingOf'] = (file) =>
    standings.get(file.path) ?? ([suiteKey(file), fileKey(file)].some(isPaused) ? FAILED : undefined);

  const pauseOnFailure = (key: string) => (error: unknown) => {
    if (!isPaused(key)) {
      const pauseMs = Math.min(2 * (setbacks.get(key)?.pauseMs ?? FIRST_PAUSE_MS / 2), LONGEST_PAUSE_MS);
      setbacks.set(key, { pauseMs, until: performance.now() + pauseMs });
      tell({ type: 'failed', error: asSluiceError(error) });
    }
    throw error;
  };

  async function find(file: ListedFile): Promise<Standing> {
    const { path, test } = file;
    await base.suite({ command: test, progress }).catch(pauseOnFailure(suiteKey(file)));
    const standing = await qualifyFile(base, path, { testCommand: test, progress }).catch(
      pauseOnFailure(fileKey(file)),
    );
    standings.set(path, standing);
    if (standing.status === 'withheld') tell({ type: 'withheld', path, reason: standing.reason, line: standing.line });
    return standing;
  }

  const qualify: Qualifier['qualify'] = async (file) =>
    standingOf(file) ?? perFile(file.path, () => find(file)).catch(() => FAILED);

  async function qualifyAll(isWanted: () => boolean): Promise<void> {
    let offered = 0;
    for (const file of files) {
      if (!isWanted()) return;
      if ((await qualify(file)).status === 'qualified') offered += 1;
    }
    if (offered !== lastReady) tell({ type: 'ready', commit: branch.commit, offered, listed: files.length });
    lastReady = offered;
  }

  return {
    qualify,
    standingOf,
    warm(isWanted) {
      warming ??= qualifyAll(isWanted).finally(() => {
        warming = undefined;
      });
      return warming;
    },
  };
}
