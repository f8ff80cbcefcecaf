import { applied, around, type Wrap } from '../../../../../probes/shared/wraps.ts';
import type { Reading } from '../../../calls/protocol.ts';
import { calledBy } from './names.ts';
import { type Branch, isConstant } from './outline/branches.ts';
import type { ParsedFile } from './parse.ts';
import { argumentsOf, childOf, is, isName, type Node, nameOf, operatorOf } from './tree.ts';

const RECORDER = `(\\class_exists('Sluice\\Recorder',false)||require '/sluice/php/probes/run/Recorder.php')`;
const MONITOR = '\\Sluice\\Monitor::';
const SEARCHES =
  /^(in_array|array_(search|key_exists)|str_(contains|starts_with|ends_with)|(mb_)?str(r?i?pos|n?(case)?cmp)|hash_equals)$/;

/** Which argument is the text that the pattern in the first is matched against. */
const MATCHED_PLACE: Record<string, number> = {
  preg_match: 1,
  preg_match_all: 1,
  preg_split: 1,
  preg_replace: 2,
  preg_replace_callback: 2,
};

/** These read the clock when they are given no more than this many arguments. */
const CLOCK_PLACE: Record<string, number> = { date: 1, gmdate: 1, idate: 1, strtotime: 1, getdate: 0, localtime: 0 };

const insert = (at: number, text: string): Wrap => ({ start: at, end: Number.MAX_SAFE_INTEGER, open: text, close: '' });

/** A counter gives null, so that `??` goes on to the expression. */
function counters(branches: readonly Branch[], counter: (id: number, owner?: Node) => string | undefined): Wrap[] {
  return branches.flatMap(({ form, at, roots: [root], owner }, id): Wrap | [] => {
    const count = counter(id, owner);
    if (!count) return [];
    if (form === 'statements') return insert(at, `${count};`);
    if (!root || form === 'none') return [];
    return form === 'statement' ? around(root, `{${count};`, '}') : around(root, `(${count}??(`, '))');
  });
}

const hasPlainArguments = (call: Node): boolean =>
  (childOf(call, 'arguments')?.children ?? []).every(
    (each) => is(each, 'argument') && !nameOf(each) && !childOf(each, 'variadic_unpacking'),
  );

/** Gives the frozen clock to what would read the real one. */
function clockWraps(node: Node, { names }: ParsedFile): Wrap[] {
  const [called, list, [created]] = [calledBy(node, names), childOf(node, 'arguments'), node.children];
  const args = argumentsOf(node);
  if (list && CLOCK_PLACE[called] === args.length && hasPlainArguments(node))
    return [insert(args.at(-1)?.parent?.end ?? list.start + 1, `${args.length > 0 ? ',' : ''}\\time()`)];
  const isNewDate =
    is(node, 'object_creation_expression') &&
    created &&
    isName(created) &&
    /^DateTime(Immutable)?$/.test(names.ofClass(created));
  if (!isNewDate && !/^date_create(_immutable)?$/.test(called)) return [];
  const moment = '(...\\Sluice\\World::moment';
  if (!list) return [{ start: node.start, end: node.end, open: '', close: `${moment}())` }];
  return childOf(list, 'variadic_placeholder') ? [] : [around(list, moment, ')')];
}

/** Counts branches and shows the operands of comparisons. `key` is added to the number of each branch. */
export function instrumentForCalls(file: ParsedFile, branches: readonly Branch[], key: number): string {
  const wraps = counters(branches, (id) => `${MONITOR}branch(${key + id})`);
  let sites = 0;
  const left = (node?: Node) => node && wraps.push(around(node, `${MONITOR}left(`, ')'));
  const right = (node: Node | undefined, how = 'equal') =>
    node && wraps.push(around(node, `${MONITOR}${how}(${sites++},`, ')'));

  for (const node of file.nodes) {
    if (!/_(expression|statement|list)$/.test(node.kind) || isConstant(node)) continue;
    const called = hasPlainArguments(node) ? calledBy(node, file.names) : '';
    const [first, second] = called ? argumentsOf(node) : node.children;
    const matched = argumentsOf(node)[MATCHED_PLACE[called] ?? -1];
    if (is(node, 'binary_expression') && /^([!=]==?|<>|[<>]=?|<=>)$/.test(operatorOf(node))) {
      left(first);
      right(second, /^[<>]=?$|<=>/.test(operatorOf(node)) ? 'order' : 'equal');
    } else if (is(node, 'switch_statement', 'match_expression')) left(first?.children[0]);
    else if (is(node, 'case_statement')) right(first);
    else if (is(node, 'match_condition_list')) for (const value of node.children) right(value);
    else if (second && (matched || SEARCHES.test(called))) {
      left(first);
      right(matched ?? second, matched ? 'matched' : 'search');
    }
    wraps.push(...clockWraps(node, file));
  }
  return applied(file.text, wraps);
}

/** For a run of the project's own tests. Each counter can load the recorder, since any may be the first to run. */
export function instrumentForTests(
  file: ParsedFile,
  branches: readonly Branch[],
  wanted: Extract<Reading, { op: 'trace' }>,
): string {
  const [noted, recorded] = [new Set(wanted.branches), new Set(wanted.recorded)];
  const note = (id: number, args = '') => `(${RECORDER}?\\Sluice\\Recorder::note('${wanted.key} ${id}'${args}):null)`;
  const wraps = counters(branches, (id, owner) => {
    const args = recorded.has(id) && owner && !is(owner.parent, 'argument') ? ',\\func_get_args()' : '';
    return noted.has(id) ? note(id, args) : undefined;
  });
  // A script that a test starts with variables of its own has no guard to say that it ran.
  const first = branches[0]?.roots.find(({ kind }) => /^(expression|echo|exit|if|foreach)_statement$/.test(kind));
  return applied(file.text, first ? [insert(first.start, `${note(0)};`), ...wraps] : wraps);
}
