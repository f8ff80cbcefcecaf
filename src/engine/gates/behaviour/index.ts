import type { ChangedFile } from '../../../repo/change.ts';
import { oneLine } from '../../../support/text.ts';
import { examine } from '../../behaviour/examine.ts';
import { strongestFirst } from '../../behaviour/kinds.ts';
import { type Recordings, recordedCalls, tracesOfTests } from '../../behaviour/recordings.ts';
import type { Work } from '../../evidence/accounts.ts';
import { MAX_TRIALS, type Undoing } from '../../intent/undoing.ts';
import { withBaseSettings } from '../../roles.ts';
import type { Gate, GateInput, GateOutcome } from '../gate.ts';
import { type Searched, tryUndoing, weigh } from './meaning.ts';
import { affectedIn, describeLines } from './reach.ts';
import { ofChanged, ofReader, summarise } from './results.ts';
import { holdsTheSame, readersToCall, sourcesToCall } from './subjects.ts';
import { cutGap, MAX_KINDS } from './work.ts';

const MAX_FILES = 100;

const gateFor = (mayBeMeant: boolean): Gate => ({
  name: 'behaviour',
  rejectCode: 'behaviour',
  runsCode: true,
  startsEarly: true,
  run: (input) => judge(input, mayBeMeant),
});

/** Every difference is a fault. */
export const behaviour = gateFor(false);

/** A difference is a fault unless the change's own tests show it. */
export const meantBehaviour = gateFor(true);

async function judge(input: GateInput, mayBeMeant: boolean): Promise<GateOutcome> {
  const { change, inspection, seed, progress, stopsAtFault, isBrief } = input;
  const { suite, sources, subjectOf } = await sourcesToCall(input);
  const kinds = await inspection.kinds();
  const allData = change.files.filter(({ path }) => kinds.get(path) === 'data');
  const data = allData.filter((file) => !holdsTheSame(file));
  const readers = await readersToCall(input, data);

  const searched: Searched[] = [];
  const maxDifferences = stopsAtFault ? 1 : MAX_KINDS;
  const differs = ({ examination }: Searched) => !!examination.search?.differences.length;
  for (const source of [...sources.slice(0, MAX_FILES), ...readers]) {
    progress({ type: 'step', text: `Calling both versions of ${source.file.path}` });
    const subject = subjectOf(source);
    const recordings: Recordings = source.file.before ? await recordedCalls(subject, suite) : new Map();
    const examination = await examine(subject, recordings, { seed, maxDifferences, isBrief });
    searched.push({ ...source, subject, recordings, examination });
    if (stopsAtFault && searched.some(differs)) break;
  }

  const affected = new Map(searched.map((each) => [each, affectedIn(each, each.examination)]));
  // The search ended at its first difference, so what it has not reached says nothing.
  for (const [each, ofFile] of affected)
    if (stopsAtFault && differs(each)) Object.assign(ofFile, { uncompared: [], removed: [] });
  const toTrace = searched.filter((each) => affected.get(each)?.uncompared.length || (mayBeMeant && differs(each)));
  const needsUndoing = mayBeMeant && (data.length > 0 || searched.some(differs));
  // A run of the tests cannot be called off, so it waits until they are known to end.
  if (toTrace.length > 0 || needsUndoing) await input.turn;
  if (needsUndoing) progress({ type: 'step', text: "Trying the change's tests without each part of it" });
  const code = change.files.filter(({ path }) => kinds.get(path) === 'source' && !suite.owns(path));
  const [traces, undoing] = await Promise.all([
    tracesOfTests(
      toTrace.map(({ subject }) => subject),
      suite,
    ),
    needsUndoing ? tryUndoing(suite, withBaseSettings(change.files), { code, data }, searched) : undefined,
  ]);

  const results = [];
  for (const [each, ofFile] of affected) {
    const trace = traces[toTrace.indexOf(each)] ?? { branches: new Set(), calls: new Map() };
    const found = undoing
      ? await weigh(each, undoing, trace, input)
      : (each.examination.search?.differences ?? []).map((difference) => ({ difference }));
    results.push(
      readers.some(({ file }) => file === each.file)
        ? ofReader(each, found, data)
        : ofChanged(each, { found, affected: ofFile, tested: trace.branches }, change.files),
    );
  }

  const tooMany = `The change has over ${MAX_FILES} source files, so Sluice did not call`;
  const tooLong = `The change's tests were tried ${MAX_TRIALS} times without a part of it, which left out parts of`;
  const work: Work[] = [
    ...results.flatMap((each) => each.work ?? []),
    ...sources.slice(MAX_FILES).map(({ file }) => cut(file.path, tooMany)),
    ...(undoing?.cut ?? []).map((path) => cut(path, tooLong)),
    ...allData.flatMap((file) => workOnData(file, undoing)),
  ];
  const findings = results.flatMap((each) => each.findings);
  findings.sort((a, b) => (a.turn && b.turn ? strongestFirst(a.turn, b.turn) : Number(!a.turn) - Number(!b.turn)));
  const files = results.map((each) => each.evidence);
  const isIdle = files.every(({ calls }) => calls === 0);
  return {
    summary: summarise(files, findings),
    findings,
    work,
    evidence: { seed, files },
    ...(isIdle && { status: 'skipped' }),
  };
}

const cut = (file: string, words: string): Work => ({ file, done: 'nothing', gaps: [cutGap(`${words} ${file}.`)] });

function workOnData(changed: ChangedFile, undoing: Undoing | undefined): Work[] {
  const file = changed.path;
  if (holdsTheSame(changed))
    return [{ file, done: 'compared', covers: true, agrees: true, note: 'it holds the same values' }];
  const pin = undoing?.pins.find(({ path }) => path === file);
  const test = pin?.tests[0] ? `the test "${oneLine(pin.tests[0].name, 100)}" fails` : 'the tests fail';
  if (!pin) return [];
  // What is only added alters nothing that was there.
  const lines = (undoing?.needless.get(file) ?? []).filter(({ old }) => old.length > 0).map(({ line }) => line);
  const message = `No test needs the change at ${describeLines(lines.sort((a, b) => a - b))} of ${file}.`;
  const gap = {
    rule: 'not_pinned',
    line: lines[0],
    message,
    mend: 'Add a test that needs it, or read it yourself.',
  } as const;
  return [
    {
      file,
      done: 'tested',
      covers: true,
      note: `${test} without its new contents`,
      gaps: lines.length > 0 ? [gap] : [],
    },
  ];
}
