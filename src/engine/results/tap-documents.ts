import { MAX_NESTING } from '../../support/json.ts';

/** The parser reads YAML, at a cost that grows faster than its length. */
const YAML_LIMITS = { linesEach: 200, linesInAll: 20_000 };
const MAX_LINE = 2000;

const POINT = /^(not )?ok\b/;
const PLAN = /^1\.\.\d/;

/** Commands joined by `&&` print a document each, and the parser ignores all that follows a closing plan. */
export function documentsIn(stdout: string): string[] {
  const documents: string[][] = [];
  let lines: string[] = [];
  let [hasPlan, hasPoints, isClosed] = [false, false, false];
  for (const line of boundedLines(stdout)) {
    const [isVersion, isPlan, isPoint] = [/^TAP version \d+$/.test(line), PLAN.test(line), POINT.test(line)];
    if (isVersion || (isPlan && hasPlan) || (isClosed && /^\s*(not )?ok\b/.test(line))) {
      [lines, hasPlan, hasPoints, isClosed] = [[], false, false, false];
    }
    if ((isVersion || isPlan || isPoint || line.startsWith('Bail out!')) && documents.at(-1) !== lines)
      documents.push(lines);
    lines.push(line);
    isClosed ||= isPlan && hasPoints;
    hasPlan ||= isPlan;
    hasPoints ||= isPoint;
  }
  return documents.map((each) => `${each.join('\n')}\n`);
}

function boundedLines(text: string): string[] {
  let inBlock: number | undefined;
  let inAll = 0;
  let afterFailure = false;
  return text.split(/\r?\n/).flatMap((whole) => {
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
    if (POINT.test(content)) afterFailure = content.startsWith('not');
    if (indent <= 4 * MAX_NESTING) return line;
    if (/^((not )?ok\b|# Subtest)/.test(content)) throw new Error(`its tests nest more than ${MAX_NESTING} deep`);
    return [];
  });
}
