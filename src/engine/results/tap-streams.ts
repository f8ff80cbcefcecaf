import { lineTypes } from 'tap-parser';
import { MAX_NESTING } from '../../support/json.ts';

/** The parser reads YAML, at a cost that grows faster than its length. */
const YAML_LIMITS = { linesEach: 200, linesInAll: 20_000 };
const MAX_LINE = 2000;

const { testPoint, plan, version, bailout, subtest } = lineTypes;

const indentOf = (line: string): number => line.search(/[^ ]/);

/** The lines of the output, each with its newline, within the limits. Only failures keep their YAML. */
function* boundedLines(stdout: string): Generator<string> {
  let point: { indent: number; hasFailed: boolean; at: number } | undefined;
  let yaml: { indent: string; lines: string[]; room: number } | undefined;
  let roomInAll = YAML_LIMITS.linesInAll;
  // The parser stalls for good at a carriage return or a line separator inside a line.
  for (const [at, whole] of [...stdout.split(/\r\n?|\n/), '# end'].entries()) {
    const line = `${whole.slice(0, MAX_LINE).replace(/[\u2028\u2029]/g, ' ')}\n`;
    if (yaml) {
      const isInside = line.startsWith(yaml.indent) || line === '\n';
      if (isInside && line !== `${yaml.indent}...\n`) {
        if (yaml.lines.length < yaml.room) yaml.lines.push(line);
        continue;
      }
      if (yaml.lines.length > 0) yield [`${yaml.indent}---\n`, ...yaml.lines, `${yaml.indent}...\n`].join('');
      roomInAll -= yaml.lines.length;
      yaml = undefined;
      if (isInside) continue;
    }
    const indent = indentOf(line);
    const content = line.slice(indent);
    if (line.trimStart() === '---\n') {
      // At the depth of a subtest it may be a line that was logged there.
      if (!point || indent <= point.indent || (indent % 4 === 0 && at > point.at + 1)) continue;
      const room = point.hasFailed ? Math.min(YAML_LIMITS.linesEach, roomInAll) : 0;
      yaml = { indent: line.slice(0, indent), lines: [], room };
    } else if (indent <= 4 * MAX_NESTING) {
      if (testPoint.test(content)) point = { indent, hasFailed: content.startsWith('not'), at };
      if (subtest.test(content)) point = undefined;
      yield line;
    } else if (testPoint.test(content) || subtest.test(content)) {
      throw new Error(`its tests nest more than ${MAX_NESTING} deep`);
    }
  }
}

interface Stream {
  lines: string[];
  planned?: number;
  /** How far its points have counted from 1. */
  counted: number;
  /** Where the points are that do not go on with that count. */
  strays: Set<number>;
  isComplete?: boolean;
}

/**
 * The parser reads one stream, but commands joined by `&&` print one each. And what the tests log lies in between: where
 * the numbered points fill the plan, a line such as `ok then` or `ok 200` is not one of them.
 */
export function streamsIn(stdout: string): string[] {
  let stream: Stream = { lines: [], counted: 0, strays: new Set() };
  const streams = [stream];
  for (const line of boundedLines(stdout)) {
    const [point, range] = [testPoint.exec(line), plan.exec(line)];
    const number = Number(point?.[2]);
    const isNext = () => number === stream.counted + 1;
    const opens = [testPoint, subtest, bailout].some((type) => type.test(line.trimStart()));
    const isOver = range ? stream.planned !== undefined : stream.isComplete && opens && !(isNext() && number > 1);
    if (isOver || version.test(line)) {
      stream = { lines: [], counted: 0, strays: new Set() };
      streams.push(stream);
    }
    if (isNext()) stream.counted += 1;
    else if (point && !(point[1] && point[2])) stream.strays.add(stream.lines.length);
    stream.lines.push(line);
    if (range) stream.planned = Number(range[2]) - Number(range[1]) + 1;
    const closes = range && (stream.counted > 0 || stream.strays.size === stream.planned);
    stream.isComplete ||= closes || stream.counted === stream.planned;
  }
  return streams
    .map(({ lines, planned = 0, counted, strays }) => lines.filter((_, at) => counted !== planned || !strays.has(at)))
    .filter((lines) => lines.some((line) => [version, plan, testPoint, bailout].some((type) => type.test(line))))
    .map((lines) => lines.join(''));
}
