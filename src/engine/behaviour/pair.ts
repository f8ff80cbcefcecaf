import type { ChangedFile } from '../../repo/change.ts';
import { openProbe } from '../../sandbox/probe.ts';
import type { Language } from '../languages/language.ts';
import { specIn, type TreeView, type Workspace } from '../workspace/workspace.ts';
import { openSide, type Side } from './side.ts';

export interface Pair<T> {
  before: T;
  after: T;
}

export async function both<T, Result>(
  { before, after }: Pair<T>,
  work: (each: T, name: keyof Pair<T>) => Promise<Result>,
): Promise<Pair<Result>> {
  const results = await Promise.all([work(before, 'before'), work(after, 'after')]);
  return { before: results[0], after: results[1] };
}

/** A file of the base, and the change in which it has another version. */
export interface Subject {
  workspace: Workspace;
  language: Language;
  path: string;
  files: readonly ChangedFile[];
  /** What the old version has on top of the base, where the change is compared with a part of itself. */
  earlier?: readonly ChangedFile[];
  credentials: readonly string[];
  /** The gate's turn, where it has started early. */
  turn?: Promise<void>;
}

const SESSION_MS = 10 * 60 * 1000;

// Not UTC, so that code which confuses local time with UTC differs; with no summer time, so that little else does.
export const TIME_ZONE = { name: 'Etc/GMT+7', words: 'UTC−7' };

/**
 * Gives `work` a way to open the two versions in fresh sandboxes, of which neither can see the other's file.
 * All of it takes one place in the budget of runs, so `work` must not wait for another run.
 */
export function withSides<T>(
  { workspace, language, path, files, earlier = [], credentials, turn }: Subject,
  work: (open: () => Pair<Side>) => Promise<T>,
): Promise<T> {
  const { sandbox, budget } = workspace.machine;
  const launch = language.calls.probe();
  const opened: Side[] = [];
  const stopAll = () => {
    for (const side of opened) side.stop();
  };
  const abandoned = new AbortController();
  turn?.catch(() => {
    abandoned.abort();
    stopAll();
  });
  const sideIn = (view: TreeView) => {
    const spec = specIn(view, { ...launch, env: { ...launch.env, TZ: TIME_ZONE.name } }, SESSION_MS);
    const side = openSide(() => {
      abandoned.signal.throwIfAborted();
      return openProbe(sandbox, spec);
    }, path);
    opened.push(side);
    return side;
  };
  return budget(() =>
    workspace.withView({ files: earlier, credentials }, (base) =>
      workspace.withView({ files, credentials }, (changed) =>
        work(() => ({ before: sideIn(base), after: sideIn(changed) })).finally(stopAll),
      ),
    ),
  );
}
