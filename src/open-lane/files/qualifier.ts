import { qualifyFile } from '../../engine/qualify.ts';
import { asSluiceError, type SluiceError } from '../../support/errors.ts';
import { oncePerKey } from '../../support/once.ts';
import type { ListedFile, Tip } from './tip.ts';

/** How long a failure that is no fact about the file, such as a failed install, is taken to last. */
const FAILURE_MS = 60_000;

export type Standing =
  | { status: 'qualified'; tests: string[] }
  | { status: 'withheld'; reason: string; line?: number }
  | { status: 'failed' };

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
  // By test command: whatever broke one file's run would break the next, as slowly.
  const failedAt = new Map<string | undefined, number>();
  const isFailing = ({ test }: ListedFile) => performance.now() - (failedAt.get(test) ?? -Infinity) < FAILURE_MS;
  let warming: Promise<void> | undefined;
  let lastReady: number | undefined;

  const standingOf: Qualifier['standingOf'] = (file) =>
    standings.get(file.path) ?? (isFailing(file) ? { status: 'failed' } : undefined);

  async function find({ path, test }: ListedFile): Promise<Standing> {
    const standing = await qualifyFile(base, path, {
      testCommand: test,
      progress: (event) => event.type === 'step' && tell(event),
    });
    standings.set(path, standing);
    if (standing.status === 'withheld') tell({ type: 'withheld', path, reason: standing.reason, line: standing.line });
    return standing;
  }

  async function qualify(file: ListedFile): Promise<Standing> {
    try {
      return standingOf(file) ?? (await perFile(file.path, () => find(file)));
    } catch (error) {
      if (!isFailing(file)) tell({ type: 'failed', error: asSluiceError(error) });
      failedAt.set(file.test, performance.now());
      return { status: 'failed' };
    }
  }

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
