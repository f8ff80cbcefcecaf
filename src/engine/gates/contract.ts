import { type ChangedFile, textOf } from '../../repo/change.ts';
import { isRegular } from '../../repo/tree.ts';
import { plural } from '../../support/text.ts';
import type { Base } from '../base.ts';
import { readContracts } from '../formats/ask.ts';
import { newHosts } from '../formats/hosts.ts';
import { formatOf } from '../formats/index.ts';
import type { ContractVersion, Problem } from '../formats/protocol.ts';
import { added, findingIn, type Revised, revisedOf, tally, unexamined, unreadable } from './content.ts';
import type { Gate } from './gate.ts';

/** How many files in a row may refer to one another. */
const MAX_HOPS = 10;

const isData = (path: string) => ['json', 'yaml'].includes(formatOf(path) ?? '');

export const mayBeContract = (path: string): boolean => isData(path) || /(^|\/)llms\.txt$/i.test(path);

/** Asks about both versions, and sends the files that their references name until none is lacking. */
async function examine(base: Base, { path, text, earlier }: Revised, changed: readonly ChangedFile[]) {
  const now: ContractVersion = { path, text, files: {} };
  const was: ContractVersion | undefined = earlier === undefined ? undefined : { path, text: earlier, files: {} };
  const onBase = async (each: string) => {
    const entry = base.tree.entries.get(each);
    return entry && isRegular(entry) && isData(each) ? ((await base.tree.readText(each)) ?? null) : null;
  };

  for (let hop = 0; hop <= MAX_HOPS; hop++) {
    const answers = await readContracts([{ ...now, earlier: was }, ...(was ? [was] : [])], await base.sandbox());
    const needed = answers.flatMap((answer) => (answer.status === 'needs' ? answer.paths : []));
    for (const each of needed) {
      const edit = changed.find((file) => file.path === each);
      if (was) was.files[each] = await onBase(each);
      now.files[each] = edit ? (edit.after ? textOf(edit.after) : null) : await onBase(each);
    }
    if (needed.length > 0) continue;

    const [after = [], before = []] = answers.map((each) =>
      each.status === 'invalid' ? [unreadable(each)] : 'problems' in each ? each.problems : [],
    );
    const [current, previous] = answers.map((answer) => (answer.status === 'parsed' ? answer : undefined));
    const hosts = newHosts(current?.urls.map((url) => ({ url })) ?? [], previous?.urls ?? []);
    const problems = current ? [...(current.changes ?? []), ...added(before, after), ...hosts] : after;
    return {
      path,
      isContract: !current || current.kind !== undefined,
      before,
      after,
      problems,
      parts: Object.keys(now.files),
    };
  }
  const tooLong = [
    unreadable({ status: 'invalid', message: `Its references pass the limit of ${MAX_HOPS} files in a row` }),
  ];
  return { path, isContract: true, before: [], after: tooLong, problems: tooLong, parts: [] };
}

export const contract: Gate = {
  name: 'contract',
  rejectCode: 'contract',
  runsCode: false,
  async run({ change, base }) {
    const all = [];
    for (const revised of change.files.filter(({ path }) => mayBeContract(path)).flatMap(revisedOf))
      all.push(await examine(base, revised, change.files));
    const examined = all.filter(({ isContract }) => isContract);
    const seen = examined.flatMap(({ path, parts }) => [path, ...parts]);
    const count = (side: 'before' | 'after') => examined.flatMap((each) => each[side]).length;
    return {
      ...tally(plural(examined.length, 'contract'), count('before'), count('after'), seen),
      findings: [
        ...examined.flatMap(({ path, problems }) => problems.map((problem) => findingIn(path, problem))),
        ...unexamined(
          change.files.filter(({ path }) => !seen.includes(path)),
          'an OpenAPI file, a JSON Schema or an llms.txt',
        ),
      ],
    };
  },
};

/** What the gate finds in a file of the base; undefined if it is no contract. */
export async function contractProblems(base: Base, path: string): Promise<Problem[] | undefined> {
  const { isContract, after } = await examine(base, { path, text: (await base.tree.readText(path)) ?? '' }, []);
  return isContract ? after : undefined;
}
