import type { Position } from '../../src/engine/languages/analysis.ts';
import type { Mutant } from '../../src/engine/languages/mutation-support.ts';

/** A longer list is thinned evenly, so that the reply stays within its limit. */
const MAX_LISTED_MUTANTS = 2000;

interface Source {
  text: string;
  positionAt(index: number): Position;
}

const SHOWN = { whole: 80, around: 24 };

export function thinned<Site>(sites: Site[], most = MAX_LISTED_MUTANTS): Site[] {
  const step = Math.ceil(sites.length / most);
  return sites.filter((_, index) => index % step === 0);
}

/** Reads a table such as `< <= >=, + -`, in which each word is followed by those that may take its place. */
export const swapsIn = (table: string): Map<string, string[]> =>
  new Map(
    table
      .split(',')
      .map((entry) => entry.trim().split(' '))
      .map(([from = '', ...to]) => [from, to]),
  );

/** How many characters two texts share at their starts, and then at their ends. */
function sharedEnds(a: string[], b: string[]): [number, number] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

/** The mutant that puts `replacement` in the place of a node. */
export function mutantOf(
  node: { start: number; end: number },
  replacement: string,
  { text, positionAt }: Source,
): Mutant {
  const [before, after] = [[...text.slice(node.start, node.end)], [...replacement]];
  const [head, tail] = sharedEnds(before, after);
  const differing = (version: string[], margin = 0) =>
    version.slice(Math.max(0, head - margin), version.length - tail + margin).join('');
  const margin = before.length > SHOWN.whole ? SHOWN.around : SHOWN.whole;
  const shown = (version: string[]) => {
    const line = `${head > margin ? '…' : ''}${differing(version, margin)}${tail > margin ? '…' : ''}`;
    const short = line.replace(/\s+/g, ' ').trim();
    return `\`${short.length > SHOWN.whole ? `${short.slice(0, SHOWN.whole).replace(/\p{Cs}/u, '')}…` : short}\``;
  };
  const offset = node.start + before.slice(0, head).join('').length;
  const start = Buffer.byteLength(text.slice(0, offset));
  return {
    start,
    end: start + Buffer.byteLength(differing(before)),
    replacement: differing(after),
    line: positionAt(offset).line,
    description: `${shown(before)} becomes ${shown(after)}`,
  };
}
