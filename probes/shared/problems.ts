import type { Problem } from '../../src/engine/formats/protocol.ts';

/** Keeps a reply well under the host's cap. */
const MAX_PROBLEMS = 1000;
const WEIGHTS: Problem['weight'][] = ['fault', 'doubt', 'note'];

export const cut = (text: string, length = 80): string => (text.length > length ? `${text.slice(0, length)}…` : text);

/** The gravest first, so that the cap never hides a fault behind notes. */
export function capped<Each extends Problem>(problems: readonly Each[]): Each[] {
  const kept = problems
    .toSorted((a, b) => WEIGHTS.indexOf(a.weight) - WEIGHTS.indexOf(b.weight))
    .slice(0, MAX_PROBLEMS)
    .map((each) => ({ ...each, message: cut(each.message, 300), identity: cut(each.identity, 200) }));
  const unlisted = problems.filter(({ weight }) => weight !== 'note').length - MAX_PROBLEMS;
  const [first] = kept;
  if (!first || unlisted <= 0) return kept;
  const message = `It has ${unlisted} findings beyond the limit of ${MAX_PROBLEMS}, which were not compared.`;
  return [...kept, { ...first, rule: 'too_many', weight: 'doubt', message, mend: undefined, identity: `${unlisted}` }];
}
