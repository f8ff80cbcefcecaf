import { inspect } from 'node:util';
import { type FinalResults, Parser, type Result } from 'tap-parser';
import { type CaseLine, caseFrom } from './case-lines.ts';
import type { TestReport } from './command.ts';
import { readReport } from './failure.ts';
import { streamsIn } from './tap-streams.ts';

/** What a case is: each `ok` line, the subtest that holds it, or the `# comment` above it, as tape prints tests. */
type TapUnit = 'point' | 'subtest' | 'comment';

type TapEvent =
  ['assert', Result] | ['child', TapEvent[]] | ['comment', string] | ['bailout', string] | ['complete', FinalResults];

/** Without a `unit`, each stream's own look decides. */
export function readTap(stdout: string, unit?: TapUnit): TestReport {
  if (!/^(TAP version \d+|1\.\.\d+( #.*)?|(not )?ok 1\b.*|not ok \d+\b.*)\r?$/m.test(stdout))
    return { status: 'absent' };
  return readReport('TAP', stdout, (text) =>
    streamsIn(text)
      .flatMap((stream) => casesIn(Parser.parse(stream) as TapEvent[], [], unit ?? unitOf(stream)))
      .map(caseFrom),
  );
}

/** tape opens each test with a comment, and puts no dash before a description. */
function unitOf(stream: string): TapUnit {
  const start = stream.slice(0, Math.max(0, stream.search(/^(not )?ok 1 (?!- )/m)));
  return start.startsWith('TAP version 13\n') && /^# (?!Subtest)/m.test(start) ? 'comment' : 'point';
}

const hasFailed = ({ status }: CaseLine) => status === 'failed';

function casesIn(events: TapEvent[], titles: string[], unit: TapUnit): CaseLine[] {
  const cases: CaseLine[] = [];
  let children: TapEvent[] | undefined;
  // Each of those says for itself what is wrong with it.
  const hasSubtests = events.some(([type]) => type === 'child');
  let comment = '';
  let group: CaseLine | undefined;
  for (const [type, value] of events) {
    if (type === 'child') children = value;
    if (type === 'comment' && unit === 'comment') [comment, group] = [value.replace(/^#\s*/, '').trim(), undefined];
    if (type === 'complete') cases.push(...unfinished(value, titles, hasSubtests || cases.some(hasFailed)));
    if (type !== 'assert') continue;

    const point = caseOf(value, titles);
    if (children) {
      const inner = casesIn(children, point.titles, unit);
      const failsByItself = point.status === 'failed' && !inner.some(hasFailed);
      for (const each of inner) cases.push(point.status === 'skipped' ? { ...each, status: 'skipped' } : each);
      if (failsByItself) cases.push(point);
      children = undefined;
    } else if (unit === 'point' || (unit === 'subtest' ? titles.length === 0 : comment === '')) {
      cases.push(point);
    } else if (!group) {
      group = { ...point, titles: [...titles, comment] };
      cases.push(group);
    } else if (group.status !== 'failed' && point.status !== 'skipped') {
      Object.assign(group, { status: point.status, error: point.error });
    }
  }
  return cases;
}

function caseOf({ ok, name, skip, todo, diag }: Result, titles: string[]): CaseLine {
  const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
  // brittle writes its timing with spaces, which the parser does not take for a directive.
  const title = name.replace(/ # time = [\d.]+m?s$/, '');
  return { titles: [...titles, title], status, error: ok ? undefined : describe(diag ?? {}, name) };
}

function describe(diagnostics: Record<string, unknown>, name: string): string {
  const { message, error, expected, actual, values, details, diff, at, location, stack } = diagnostics;
  const show = (value: unknown) => (typeof value === 'string' ? value : inspect(value, { depth: 3 }));
  const compared = 'expected' in diagnostics ? [`expected: ${show(expected)}`, `actual: ${show(actual)}`] : [];
  const shown = [values ?? details, diff].flatMap((each) =>
    each && typeof each === 'object' ? Object.entries(each).flat() : each,
  );
  const said = [message || error, ...compared, ...shown].filter(Boolean).map(show);
  const place = (at ?? {}) as Record<string, unknown>;
  const places = [place.line ? `${show(place.file)}:${show(place.line)}` : at, stack, location];
  const frames = places.filter((each) => typeof each === 'string').map((each) => `at ${each}`);
  return [...(said.length > 0 ? said : [name]), ...frames].join('\n');
}

/** A stream that bails out or misses its plan has failed, whatever its points say. */
function unfinished({ ok, bailout, plan, count }: FinalResults, titles: string[], isExplained: boolean): CaseLine[] {
  // The parser makes up a plan for a stream that has no points.
  const isMissing = plan.start === null || plan.end === null || plan.comment === 'no tests found';
  const planned = isMissing ? undefined : Number(plan.end) - Number(plan.start) + 1;
  // A subtest that got as far as its own point has ended, and brittle gives it no plan.
  if (!bailout && isMissing && titles.length > 0) return [];
  if (!bailout && planned === count && (ok || isExplained)) return [];
  const mismatch = planned === count ? 'It is not valid TAP.' : `It planned ${planned} tests and ran ${count}.`;
  const cause = planned === undefined ? 'It ended without a plan.' : mismatch;
  const error = bailout ? `It bailed out. ${bailout === true ? '' : bailout}` : cause;
  return [{ titles: [...titles, '(the TAP plan)'], status: 'failed', error }];
}
