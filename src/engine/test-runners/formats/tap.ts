import { inspect } from 'node:util';
import { type FinalResults, Parser, type Result } from 'tap-parser';
import type { TestReport } from '../test-runner.ts';
import { type CaseLine, caseFrom } from './case-lines.ts';
import { MAX_DEPTH, readReport } from './failure.ts';

/** What a case is: each `ok` line, the subtest that holds it, or the `# comment` above it, as tape prints tests. */
export type TapUnit = 'point' | 'subtest' | 'comment';

type TapEvent =
  ['assert', Result] | ['child', TapEvent[]] | ['comment', string] | ['bailout', string] | ['complete', FinalResults];

/** The parser reads YAML, at a cost that grows faster than its length. */
const YAML_LIMITS = { linesEach: 200, linesInAll: 20_000 };
const MAX_LINE = 2000;

export function readTap(stdout: string, unit: TapUnit): TestReport {
  if (!/^(TAP version \d+|1\.\.\d+( #.*)?|(not )?ok \d+\b.*)\r?$/m.test(stdout)) return { status: 'absent' };
  return readReport('TAP', stdout, (text) =>
    documentsIn(bounded(text))
      .flatMap((document) => casesIn(Parser.parse(document) as TapEvent[], [], unit))
      .map(caseFrom),
  );
}

/** Commands joined by `&&` print one document each. */
const documentsIn = (text: string): string[] =>
  text.split(/^(?=TAP version \d+$)/m).filter((part) => /^(TAP version |1\.\.\d|(not )?ok\b|Bail out!)/m.test(part));

function bounded(text: string): string {
  let inBlock: number | undefined;
  let inAll = 0;
  let afterFailure = false;
  const kept = text.split(/\r?\n/).flatMap((whole) => {
    const line = whole.slice(0, MAX_LINE);
    const content = line.trimStart();
    const indent = line.length - content.length;
    if (inBlock === undefined && indent > 0 && content === '---') inBlock = 0;
    if (inBlock !== undefined && (indent > 0 || content === '')) {
      const fits = afterFailure && inBlock++ < YAML_LIMITS.linesEach && inAll++ < YAML_LIMITS.linesInAll;
      if (content !== '...') return fits ? line : [];
      const wasOpened = inBlock > 0;
      inBlock = undefined;
      return wasOpened ? line : [];
    }
    inBlock = undefined;
    if (/^(not )?ok\b/.test(content)) afterFailure = content.startsWith('not');
    if (indent <= 4 * MAX_DEPTH) return line;
    if (/^((not )?ok\b|# Subtest)/.test(content)) throw new Error(`its tests nest more than ${MAX_DEPTH} deep`);
    return [];
  });
  return `${kept.join('\n')}\n`;
}

function casesIn(events: TapEvent[], titles: string[], unit: TapUnit): CaseLine[] {
  const cases: CaseLine[] = [];
  let children: TapEvent[] | undefined;
  let comment = '';
  let group: CaseLine | undefined;
  for (const [type, value] of events) {
    if (type === 'child') children = value;
    if (type === 'comment' && unit === 'comment') [comment, group] = [value.replace(/^#\s*/, '').trim(), undefined];
    if (type === 'complete') cases.push(...unfinished(value, titles));
    if (type !== 'assert') continue;

    const point = caseOf(value, titles);
    if (children) {
      const inner = casesIn(children, point.titles, unit);
      const failsByItself = point.status === 'failed' && !inner.some(({ status }) => status === 'failed');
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
  return { titles: [...titles, name], status, error: ok ? undefined : describe(diag ?? {}, name) };
}

function describe(diagnostics: Record<string, unknown>, name: string): string {
  const { message, error, expected, actual, values, details, diff, at, location, stack } = diagnostics;
  const show = (value: unknown) => (typeof value === 'string' ? value : inspect(value, { depth: 3 }));
  const compared = 'expected' in diagnostics ? [`expected: ${show(expected)}`, `actual: ${show(actual)}`] : [];
  const shown = [values ?? details, diff].flatMap((each) =>
    each && typeof each === 'object' ? Object.values(each) : each,
  );
  const said = [message || error, ...compared, ...shown].filter(Boolean).map(show);
  const place = (at ?? {}) as Record<string, unknown>;
  const places = [place.line ? `${show(place.file)}:${show(place.line)}` : at, stack, location];
  const frames = places.filter((each) => typeof each === 'string').map((each) => `at ${each}`);
  return [...(said.length > 0 ? said : [name]), ...frames].join('\n');
}

/** A stream that bails out or misses its plan has failed, whatever its points say. */
function unfinished({ bailout, plan, count }: FinalResults, titles: string[]): CaseLine[] {
  const planned = plan.start === null || plan.end === null ? undefined : plan.end - plan.start + 1;
  if (!bailout && planned === count) return [];
  const cause = planned === undefined ? 'It ended without a plan.' : `It planned ${planned} tests and ran ${count}.`;
  const error = bailout ? `It bailed out. ${bailout === true ? '' : bailout}` : cause;
  return [{ titles: [...titles, '(the TAP plan)'], status: 'failed', error }];
}
