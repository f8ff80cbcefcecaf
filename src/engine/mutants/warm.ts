import { openProbe, type Probe, probeMount } from '../../sandbox/probe.ts';
import { TREE_PATH } from '../../sandbox/sandbox.ts';
import { SluiceError } from '../../support/errors.ts';
import { answerSchema, caseFrom, type HostQuestion } from '../results/case-lines.ts';
import type { MutantHost } from '../results/command.ts';
import { NOTES_PATH } from '../tests/load-markers.ts';
import { specIn, type TreeView, type Workspace } from '../workspace/workspace.ts';
import type { Attempt, Request, Rig, Scope } from './rig.ts';

const SESSION_MS = 60 * 60 * 1000;

const inTree = (path: string) => `${TREE_PATH}/${path}`;

export const testFilesOf = ({ facts }: Scope['suite']): string[] => [
  ...new Set(facts.tests.flatMap(({ file }) => file ?? [])),
];

/** Keeps one sandbox open for all versions. A run that hangs or crashes ends it, and the next opens another. */
export function warmRig(
  { suite, only }: Scope,
  path: string,
  { host, workspace, view }: { host: MutantHost; workspace: Workspace; view: TreeView },
): Rig {
  const { sandbox, budget } = workspace.machine;
  const testFiles = [...testFilesOf(suite), ...(only ?? [])].map(inTree);
  const launch = {
    command: ['sh', '-c', `exec >/dev/null 2>&1\n${host.script}`],
    mounts: [probeMount(host.probe)],
    env: { SLUICE_NOTES: NOTES_PATH },
  };
  let open: Probe | undefined;

  function reset(): void {
    open?.stop();
    open = undefined;
  }

  async function ask(probe: Probe, { text, selection, stopsEarly, timeMs }: Request): Promise<Attempt> {
    const chosen = selection ?? (only ?? testFilesOf(suite)).map((file) => ({ file }));
    const files = chosen.map((each) => ({ ...each, file: inTree(each.file) }));
    const question: HostQuestion = { path: inTree(path), text, files, testFiles, stopsEarly };
    const started = performance.now();
    const timer = setTimeout(reset, timeMs);
    const reply = await probe.ask(question, answerSchema).finally(() => clearTimeout(timer));
    if (reply.status === 'answered') {
      const { cases, notes } = reply.answer;
      return { status: 'finished', cases: cases.map(caseFrom), notes, durationMs: performance.now() - started };
    }
    if (!open) return { status: 'hung' };
    reset();
    const { outcome } = reply;
    if (outcome.status === 'sandbox_failed') throw new SluiceError(outcome.cause, { mend: outcome.mend });
    return { status: 'crashed' };
  }

  async function run(request: Request): Promise<Attempt> {
    if (open) return ask(open, request);
    const probe = openProbe(sandbox, specIn(view, launch, SESSION_MS));
    open = probe;
    // Starting is no part of a mutant's time.
    const start = await ask(probe, { ...request, text: '', selection: [], timeMs: suite.timeLimitMs });
    return start.status === 'finished' ? ask(probe, request) : start;
  }

  return { run: (request) => budget(() => run(request)), reset, reusesProcess: host.reusesProcess, lanes: 1 };
}
