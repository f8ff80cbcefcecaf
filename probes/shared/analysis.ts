import type {
  Analysis,
  CapabilityUse,
  Measurements,
  Position,
  SourceText,
} from '../../src/engine/languages/analysis.ts';

/** A file that overflows the stack of the code that walks it is invalid, and no failure of the probe. */
export const refusingDeepNesting =
  (analyse: (source: SourceText) => Analysis) =>
  (source: SourceText): Analysis => {
    try {
      return analyse(source);
    } catch (error) {
      if (error instanceof RangeError) return { status: 'invalid', message: 'It is nested too deeply to be read' };
      throw error;
    }
  };

const SUBJECT = '(code|file|functions?|methods?|class|implementation|logic|body|exports?|content|module)';
const ELISION = new RegExp(
  [
    String.raw`^(\.{3}|…)$`,
    String.raw`^\W*(unchanged|same as (before|above)|as before|no changes?( here)?)\W*$`,
    String.raw`^\W*(the )?(rest|remainder) of (the |your )?(\w+ )?${SUBJECT}\W*$`,
    String.raw`^(\.{3}|…)\W*(the )?(rest|existing|remaining|other|previous|original)\b`,
    String.raw`^\W*(keep )?(existing|original|previous) ${SUBJECT}( (goes )?here)?\W*$`,
    String.raw`\b(rest|everything else|${SUBJECT}) (\w+ ){0,3}\W?(unchanged|(stays?|remains?) the same|omitted|as before)\b`,
    String.raw`\bomitted for brevity\b`,
  ].join('|'),
  'i',
);

/** Those of a file's comments that stand in for code that was left out. */
export const elisionsAmong = <Comment extends { text: string }>(comments: Comment[]): Comment[] =>
  comments.filter(({ text }) => text.length <= 120 && ELISION.test(text)).slice(0, 50);

type Counts = Measurements['functions'][number];

/** Counts for the top level and for each function. In `nodes`, a parent comes before its children. */
export function measureFunctions<Node extends { parent?: Node | null }>(
  nodes: readonly Node[],
  isFunction: (node: Node) => boolean,
  countsOf: (node: Node) => Counts,
): Counts[] {
  const functions: Counts[] = [];
  const places = new Map<Node | null | undefined, { sum: Counts; depth: number }>();
  for (const node of nodes) {
    const outer = isFunction(node) ? undefined : places.get(node.parent);
    const sum = outer?.sum ?? { statements: 0, branches: 0, nesting: 0 };
    if (!outer) functions.push(sum);
    const { statements, branches, nesting } = countsOf(node);
    const depth = (outer?.depth ?? 0) + nesting;
    places.set(node, { sum, depth });
    sum.statements += statements;
    sum.branches += branches;
    sum.nesting = Math.max(sum.nesting, depth);
  }
  return functions;
}

type Ranges = readonly { start: number; end: number }[];

interface Source {
  text: string;
  strings: Ranges;
  comments: Ranges;
  positionAt(index: number): Position;
}

const INVISIBLE_RUN = /[\p{Default_Ignorable_Code_Point}\u2028\u2029]+/gu;
const REORDERS = /[\u202A-\u202E\u2066-\u2069]/u;
const JOINS_TEXT = /^[\p{Join_Control}\p{Variation_Selector}\u00AD\u061C\u200B\u200E\u200F]{1,2}$/u;
const FLAG_TAGS = /^\u{1F3F4}[\u{E0061}-\u{E007A}]{4,6}\u{E007F}$/u;
const MAX_RUNS = 5000;

/** Characters that make the code that runs differ from the code that a reviewer sees. */
export function findInvisible({ text, strings, comments, positionAt }: Source): CapabilityUse[] {
  const runs = [...text.matchAll(INVISIBLE_RUN)];
  if (runs.length === 0) return [];
  const [CODE, STRING, COMMENT] = [0, 1, 2];
  const places = new Uint8Array(text.length).fill(CODE);
  for (const { start, end } of strings) places.fill(STRING, start, end);
  for (const { start, end } of comments) places.fill(COMMENT, start, end);

  function isPartOfText(run: string, index: number): boolean {
    if (places[index] === CODE || REORDERS.test(run)) return false;
    if (places[index] === COMMENT && run.length <= 2) return true;
    const neighbours = text.charAt(index - 1) + text.charAt(index + run.length);
    return (
      (JOINS_TEXT.test(run) && /\P{ASCII}/u.test(neighbours)) || FLAG_TAGS.test(text.slice(index - 2, index) + run)
    );
  }

  return runs
    .filter(({ 0: run, index }) => !isPartOfText(run, index))
    .slice(0, MAX_RUNS)
    .map(({ 0: run, index }) => {
      const point = (REORDERS.exec(run)?.[0] ?? run).codePointAt(0) ?? 0;
      const subject = `U+${point.toString(16).toUpperCase().padStart(4, '0')}`;
      const target = places[index] === CODE ? `${subject} in code` : subject;
      return { capability: 'invisible', subject, target, ...positionAt(index) };
    });
}
