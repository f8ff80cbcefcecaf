import type { SourceText } from '../../../src/engine/languages/analysis.ts';
import { MAX_LISTED_MUTANTS } from '../../../src/engine/languages/mutant-limits.ts';
import type { Mutant } from '../../../src/engine/languages/mutation-support.ts';
import { applied, type Wrap } from '../../shared/wraps.ts';
import { type ParsedFile, parse } from '../parse.ts';
import { isFunction } from '../tree.ts';
import { fitted, type Site, sitesOf } from './sites.ts';

const SHOWN = { whole: 80, around: 24 };

function listed(file: ParsedFile): Site[] {
  const sites = sitesOf(file);
  const step = Math.ceil(sites.length / MAX_LISTED_MUTANTS);
  return sites.filter((_, index) => index % step === 0);
}

/** How many characters two texts share at their starts, and then at their ends. */
function sharedEnds(a: string[], b: string[]): [number, number] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

function mutantAt(site: Site, { text, positionAt }: ParsedFile): Mutant {
  const [before, after] = [[...text.slice(site.node.start, site.node.end)], [...fitted(site, text)]];
  const [head, tail] = sharedEnds(before, after);
  const differing = (version: string[], margin = 0) =>
    version.slice(Math.max(0, head - margin), version.length - tail + margin).join('');
  const margin = before.length > SHOWN.whole ? SHOWN.around : SHOWN.whole;
  const shown = (version: string[]) => {
    const line = `${head > margin ? '…' : ''}${differing(version, margin)}${tail > margin ? '…' : ''}`;
    const short = line.replace(/\s+/g, ' ').trim();
    return `\`${short.length > SHOWN.whole ? `${short.slice(0, SHOWN.whole).replace(/\p{Cs}/u, '')}…` : short}\``;
  };
  const offset = site.node.start + before.slice(0, head).join('').length;
  const start = Buffer.byteLength(text.slice(0, offset));
  return {
    start,
    end: start + Buffer.byteLength(differing(before)),
    replacement: differing(after),
    line: positionAt(offset).line,
    description: `${shown(before)} becomes ${shown(after)}`,
  };
}

export function mutants(source: SourceText): { mutants: Mutant[] } {
  const parsed = parse(source);
  return { mutants: parsed.status === 'parsed' ? listed(parsed.file).map((site) => mutantAt(site, parsed.file)) : [] };
}

function switchAt({ node, replacement }: Site, id: number): Wrap {
  const { start, end } = node;
  // A call, where a bracket could continue the line before.
  if (node.type !== 'BlockStatement')
    return { start, end, open: ` sluiceValue(sluiceMutant(${id})?(${replacement}):(`, close: '))' };
  if (!isFunction(node.parent)) return { start, end, open: `{if(!sluiceMutant(${id}))`, close: '}' };
  const afterDirectives = node.body.findLast((each) => 'directive' in each && each.directive)?.end ?? start + 1;
  return { start: afterDirectives, end, open: `;if(sluiceMutant(${id}))return;`, close: '' };
}

/** The file with the chosen mutants all in it, each behind a call of `sluiceMutant` with its place in `chosen`. */
export function switches({ chosen = [], ...source }: SourceText & { chosen?: number[] }): { text: string } {
  const parsed = parse(source);
  if (parsed.status !== 'parsed') return source;
  const sites = listed(parsed.file);
  const wraps = chosen.flatMap((index, id) => (sites[index] ? switchAt(sites[index], id) : []));
  return { text: applied(parsed.file.text, wraps).replace(/^(#!.*\n)?/, '$1// @ts-nocheck\n') };
}
